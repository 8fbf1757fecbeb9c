#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <fstream>
#include <memory>

#include "code_texts.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/code/compilers.hpp"
#include "pipeline/inference/store.hpp"

namespace framelane::code {
namespace {

namespace fs = std::filesystem;

/// NVRTC looks for its second library only by name, so that is loaded too.
void* open_nvrtc_in(const fs::path& folder) {
    void* library = nullptr;
    std::error_code ignored;
    for (const auto& file : fs::directory_iterator(folder, ignored)) {
        const std::string name = file.path().filename();
        if (name.starts_with("libnvrtc-builtins.so.")) dlopen(file.path().c_str(), RTLD_LAZY);
        if (name.starts_with("libnvrtc.so.")) library = dlopen(file.path().c_str(), RTLD_LAZY);
    }
    return library;
}

/// The toolkit's, the system's, or the one that comes with the runtime for networks.
void* open_nvrtc() {
    void* library = open_nvrtc_in(toolkit_libraries);
    if (library == nullptr) library = dlopen(fmt::format("libnvrtc.so.{}", toolkit_major).c_str(), RTLD_LAZY);
    if (library == nullptr) library = open_nvrtc_in(inference::runtime_folder(13) / "nvidia/cu13/lib");
    if (library == nullptr) library = open_nvrtc_in(inference::runtime_folder(12) / "nvidia/cuda_nvrtc/lib");
    if (library == nullptr)
        throw Error(
            fmt::format("a kernel on the GPU needs NVIDIA's compiler library, libnvrtc.so.{}; run 'framelane "
                        "fetch onnxruntime' to get it, or use --backend cpu",
                        toolkit_major));
    return library;
}

/// The arguments have exactly the types that the function takes.
template <class... Arguments>
bool nvrtc(const char* name, Arguments... arguments) {
    static void* const library = open_nvrtc();
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
    return function != nullptr && function(arguments...) == 0;
}

std::string nvrtc_output(void* program, const char* size_function, const char* function) {
    size_t size = 0;
    nvrtc(size_function, program, &size);
    std::string bytes(size, 0);
    if (size == 0 || !nvrtc(function, program, bytes.data())) throw Error(fmt::format("{} failed", function));
    return bytes;
}

}  // namespace

void compile_for_gpu(const std::string& text, const std::string& architecture, const fs::path& binary) {
    // What these would declare is in the prelude, so a kernel that includes them compiles here too.
    constexpr std::array headers{"cmath", "math.h", "algorithm"};
    constexpr std::array contents{"", "", ""};
    void* program = nullptr;
    if (!nvrtc("nvrtcCreateProgram", &program, text.c_str(), "framelane", int{headers.size()},
               contents.data(), headers.data()))
        throw Error("NVRTC cannot take the kernel");
    const std::unique_ptr<void*, void (*)(void**)> owner(
        &program, [](void** own) { nvrtc("nvrtcDestroyProgram", own); });

    const std::string target = "--gpu-architecture=" + architecture;
    constexpr const char* missing_return_is_an_error = "--diag-error=117,940";
    // Without fused multiplications, it rounds as the CPU does.
    const std::array options{target.c_str(), "--std=c++17", "--device-as-default-execution-space",
                             "--fmad=false", missing_return_is_an_error};
    if (!nvrtc("nvrtcCompileProgram", program, int{options.size()}, options.data()))
        throw CompileError(nvrtc_output(program, "nvrtcGetProgramLogSize", "nvrtcGetProgramLog").c_str());
    std::ofstream file(binary, std::ios::binary);
    file << nvrtc_output(program, "nvrtcGetCUBINSize", "nvrtcGetCUBIN") << std::flush;
    if (!file) throw Error("cannot write " + binary.string());
}

}  // namespace framelane::code
