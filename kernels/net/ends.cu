// The two ends of a program: from a picture to its first map, and from its last maps to its outputs.
#include "kernels/net/thread.cuh"

namespace framelane::net {
namespace {

/// A thread writes one column of a cell.
__global__ void cells_kernel(Letterbox picture, int columns, half* map) {
    core::await_earlier_work();
    const int x = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y;
    if (x >= columns) return;
    const Letterbox::Planes upper = picture.planes_at(x, 2 * row), lower = picture.planes_at(x, 2 * row + 1);
    const Quarter<4 * channel_group> column{
        {__floats2half2_rn(upper.at[0], upper.at[1]), __floats2half2_rn(upper.at[2], 0),
         __floats2half2_rn(lower.at[0], lower.at[1]), __floats2half2_rn(lower.at[2], 0)}};
    static_assert(cell_channel(0, 0, 1) == 4 && cell_channel(0, 1, 0) == channel_group);
    column.store(map + (row * columns + x) * channel_group);
}

__device__ float value_of(uint32_t operand, Operand kind, const std::byte* workspace) {
    if (kind == Operand::constant) return __uint_as_float(operand);
    if (kind == Operand::single) return reinterpret_cast<const float*>(workspace)[operand];
    const float value = __half2float(reinterpret_cast<const half*>(workspace)[operand]);
    return kind == Operand::sigmoid ? apply(Operation::sigmoid, value) : value;
}

/// An instruction is larger than what it reads and writes, so one thread runs it for all frames.
__global__ void pass_kernel(const Instruction* instructions, int count, int offset, BatchView batch) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    const Instruction own = instructions[lesser(index, count - 1)];
    core::await_earlier_layer();
    if (index >= count) return;
    for (int frame = 0; frame < batch.frames; ++frame) {
        std::byte* workspace = batch.workspaces + frame * batch.workspace_bytes;
        reinterpret_cast<float*>(workspace)[offset + index] =
            apply(own.operation, value_of(own.operands[0], own.kinds[0], workspace),
                  value_of(own.operands[1], own.kinds[1], workspace));
    }
}

}  // namespace

void launch_cells(cudaStream_t stream, const Letterbox& picture, Size cells, half* map) {
    const int columns = 2 * cells.width;
    core::launch(cells_kernel, dim3(ceil_div(columns, block_threads), cells.height), block_threads, 0, stream,
                 picture, columns, map);
}

void launch_pass(cudaStream_t stream, std::span<const Instruction> instructions, int offset,
                 const BatchView& batch) {
    constexpr int threads = 256;
    const auto count = static_cast<int>(instructions.size());
    core::launch(pass_kernel, ceil_div(count, threads), threads, 0, stream, instructions.data(), count,
                 offset, batch);
}

}  // namespace framelane::net
