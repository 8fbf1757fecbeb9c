// Calls of NVIDIA's driver. Linking it would keep the program from starting where there is none.
#pragma once

#include <dlfcn.h>

#include <string>

#include "kernels/error.hpp"

namespace framelane::gpu {

/// Null if the driver is too old for it.
inline void* driver_function(const char* name) {
    static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
    return dlsym(driver, name);
}

/// The arguments have exactly the types that the function takes. Throws `Error` unless it succeeds.
template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(driver_function(name));
    if (function == nullptr) throw Error(std::string("the CUDA driver lacks ") + name);
    const int status = function(arguments...);
    if (status == 0) return;
    const char* reason = nullptr;
    reinterpret_cast<int (*)(int, const char**)>(driver_function("cuGetErrorString"))(status, &reason);
    throw Error(std::string("CUDA failed: ") + (reason != nullptr ? reason : name));
}

}  // namespace framelane::gpu
