// A stand-in for the resolver. To it, `broker.test` has the addresses that STAND_IN_ADDRESSES lists.
#include <dlfcn.h>
#include <netdb.h>

#include <cstdlib>
#include <sstream>
#include <string>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
int getaddrinfo(const char* name, const char* port, const addrinfo* hints, addrinfo** found) {
    const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
    const char* listed = std::getenv("STAND_IN_ADDRESSES");
    if (name == nullptr || listed == nullptr || std::string(name) != "broker.test")
        return real(name, port, hints, found);
    std::istringstream addresses(listed);
    for (std::string address; addresses >> address;) {
        if (const int status = real(address.c_str(), port, hints, found); status != 0) return status;
        while (*found != nullptr) found = &(*found)->ai_next;
    }
    return 0;
}
