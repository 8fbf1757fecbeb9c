// Takes the place of gpu/ in a build without CUDA.
#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "kernels/net/loaded_program.hpp"

namespace framelane {
namespace {

constexpr const char* reason = "this build has no CUDA support; install the CUDA Toolkit and build again";

}  // namespace

int driver_cuda_version() {
    return 0;
}

std::shared_ptr<void> keep_current_gpu() {
    return nullptr;
}

std::vector<GpuInfo> list_gpus() {
    throw Error(reason);
}

std::unique_ptr<Backend> open_cuda_backend(int /*device*/) {
    throw Error(reason);
}

std::unique_ptr<net::LoadedProgram> net::load_program(Queue& /*queue*/, const Program& /*program*/) {
    throw Error(reason);
}

}  // namespace framelane
