#include "pipeline/inference/onnxruntime/runtime.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <mutex>

#include "kernels/error.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/inference/store.hpp"

namespace framelane::inference {
namespace {

/// In an order in which each needs only those before it.
constexpr std::array nvidia_libraries{"libcudart.so.", "libnvJitLink.so.", "libnvrtc.so.", "libcublasLt.so.",
                                      "libcublas.so.", "libcurand.so.",    "libcufft.so.", "libcudnn.so."};

/// A library that is missing here may be the system's, and the provider says so if it is not.
void load_nvidia_libraries(const std::filesystem::path& folder) {
    std::error_code ignored;
    for (const char* name : nvidia_libraries)
        for (const auto& package : std::filesystem::directory_iterator(folder, ignored))
            for (const auto& file : std::filesystem::directory_iterator(package.path() / "lib", ignored))
                if (file.path().filename().string().starts_with(name)) dlopen(file.path().c_str(), RTLD_LAZY);
}

}  // namespace

void forbid_telemetry() {
    if (environment_variable("ORT_DISABLE_TELEMETRY") != "1") setenv("ORT_DISABLE_TELEMETRY", "1", 1);
}

const Runtime& Runtime::get() {
    static const Runtime runtime;
    return runtime;
}

Runtime::Runtime() : library_(find_runtime().value_or("")) {
    if (library_.empty())
        throw Error(
            "ONNX Runtime is not installed; run 'framelane fetch onnxruntime', or name its library in "
            "FRAMELANE_ONNXRUNTIME");
    forbid_telemetry();
    void* library = dlopen(library_.c_str(), RTLD_NOW);
    if (library == nullptr) throw Error(fmt::format("cannot load ONNX Runtime: {}", dlerror()));
    const auto get_base = reinterpret_cast<const ort::ApiBase* (*)()>(dlsym(library, "OrtGetApiBase"));
    if (get_base == nullptr) throw Error(library_ + " is not ONNX Runtime's library");
    table_ = static_cast<void* const*>(get_base()->get_api(ort::api_version));
    if (table_ == nullptr)
        throw Error(fmt::format("{} is ONNX Runtime {}, and 1.{} or later is needed", library_,
                                get_base()->get_version_string(), ort::api_version));
    // Every failure comes back as a status too, and is told in our own words.
    call(ort::CreateEnv, ort::log_only_fatal, "framelane", &environment_);
    call(ort::DisableTelemetryEvents, environment_);
    call(ort::GetAllocatorWithDefaultOptions, &allocator_);
}

void Runtime::prepare_cuda() const {
    static std::once_flag once;
    // pip puts nvidia/ beside onnxruntime/capi/.
    std::call_once(once, load_nvidia_libraries,
                   std::filesystem::path(library_).parent_path() / "../../nvidia");
}

void Runtime::check(OrtStatus* status) const {
    if (status == nullptr) return;
    throw Error(address_of(ort::GetErrorMessage)(owned(status, ort::ReleaseStatus).get()));
}

}  // namespace framelane::inference
