#include "kernels/core/grid.cuh"
#include "kernels/core/launch.cuh"
#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gpu {
namespace {

constexpr int candidate_threads = 128;

__global__ void compact_candidates(Predictions predictions, float threshold, Candidate* candidates,
                                   int* found, int* count, unsigned* ticket) {
    core::await_earlier_work();
    Candidate candidate;
    const bool is_kept = predictions.read(blockIdx.x * blockDim.x + threadIdx.x, threshold, candidate);
    const int slot = core::warp_claim_slots(is_kept, found);
    if (is_kept) candidates[slot] = candidate;
    if (core::arrives_last(ticket) && threadIdx.x == 0) *count = atomicExch(found, 0);
}

}  // namespace

void CudaBackend::list_candidates(const Predictions& predictions, float threshold, Candidate* candidates,
                                  int* count) {
    core::launch(compact_candidates, ceil_div(predictions.items(), candidate_threads), candidate_threads, 0,
                 stream(), predictions, threshold, candidates, reinterpret_cast<int*>(counters()), count,
                 workspace().ticket);
    check_launch();
}

}  // namespace framelane::gpu
