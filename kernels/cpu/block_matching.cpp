#include <cstdlib>

#include "kernels/cpu/cpu_backend.hpp"

namespace framelane::cpu {
namespace {

/// A row of a block is 16 bytes, which every processor compares with one instruction.
int block_distance(const uint8_t* block, const uint8_t* other, ptrdiff_t pitch) {
    int sum = 0;
    for (int y = 0; y < match_side; ++y) {
#pragma GCC unroll 1
        for (int x = 0; x < match_side; ++x)
            sum += std::abs(block[y * match_side + x] - other[y * pitch + x]);
    }
    return sum;
}

}  // namespace

void CpuBackend::match_blocks(const BlockSearch& search) {
    const MatchField& field = search.field;
    for_each_task(field.grid.height, [&](int row) {
        uint8_t block[match_side * match_side];
        const int top = field.start(row, search.from.size.height);
        for (int column = 0; column < field.grid.width; ++column) {
            load_square<match_side>(block, search.from, field.start(column, search.from.size.width), top);
            for (int target = 0; target < search.targets; ++target) {
                const ConstPixels to = search.to[target];
                field.at(column, row, target) = search.find(column, row, target, [&](int x, int y) {
                    return block_distance(block, &to(x, y), to.pitch);
                });
            }
        }
    });
}

}  // namespace framelane::cpu
