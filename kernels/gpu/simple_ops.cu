#include "kernels/core/transform.cuh"
#include "kernels/gpu/per_pixel.cuh"

namespace framelane::gpu {
namespace {

template <class Function>
void launch(cudaStream_t stream, const Unary<Function>& op) {
    core::transform(stream, op.function, op.dst, op.mask, op.src);
}

template <class Function>
void launch(cudaStream_t stream, const Binary<Function>& op) {
    core::transform(stream, op.function, op.dst, op.mask, op.src, op.other);
}

}  // namespace

void CudaBackend::run_transform(const Transform& transform) {
    std::visit([&](const auto& op) { launch(stream(), op); }, transform);
    check_launch();
}

void CudaBackend::for_each_pixel(Size size, const PixelOp& op) {
    std::visit([&](const auto& functor) { launch_per_pixel(stream(), size, functor); }, op);
}

}  // namespace framelane::gpu
