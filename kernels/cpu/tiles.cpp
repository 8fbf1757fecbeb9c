// Loops around the operations of ops/tile.hpp. The compiler vectorises their steps for each instruction set.
#include "kernels/cpu/cpu_backend.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tiles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace framelane::cpu::HWY_NAMESPACE {

/// Steps are compiled for this instruction set only if they are inlined here.
template <class Op>
HWY_FLATTEN void run_tiles(const Op& shared, int columns, int row) {
    const Op op = shared;
    typename Op::Scratch scratch;
    for (int column = 0; column < columns; ++column) op(scratch, column, row);
}

void run_tile_row(const TileOp& op, int columns, int row) {
    std::visit([&](const auto& functor) HWY_ATTR { run_tiles(functor, columns, row); }, op);
}

}  // namespace framelane::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace framelane::cpu {

HWY_EXPORT(run_tile_row);

void CpuBackend::for_each_tile(Size tiles, const TileOp& op) {
    for_each_task(tiles.height, [&](int row) { HWY_DYNAMIC_DISPATCH(run_tile_row)(op, tiles.width, row); });
}

}  // namespace framelane::cpu
#endif
