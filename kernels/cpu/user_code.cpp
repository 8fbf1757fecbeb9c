// A user's kernel is a shared library whose entry takes a band of rows.
#include <dlfcn.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/error.hpp"

namespace framelane::cpu {

std::string CpuBackend::code_target() const {
    return "cpu";
}

void* CpuBackend::load_code(const std::string& file) {
    void* library = dlopen(file.c_str(), RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "framelane_entry") : nullptr;
    if (entry == nullptr) throw Error(std::string("cannot load the compiled kernel: ") + dlerror());
    return entry;
}

void CpuBackend::run_code(void* entry, const CodeArguments& arguments) {
    const auto run_band = reinterpret_cast<void (*)(CodeArguments, int, int)>(entry);
    for_each_band({arguments.input.width, arguments.input.height}, 0,
                  [&](int top, int bottom) { run_band(arguments, top, bottom); });
}

}  // namespace framelane::cpu
