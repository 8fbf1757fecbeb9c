// The Hungarian method with shortest augmenting paths.
#include "pipeline/tracking/assignment.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace framelane::tracking {
namespace {

constexpr size_t nobody = SIZE_MAX;

/// Gives every row a column, of which there are at least as many, at the least cost. Returns each column's
/// row.
std::vector<size_t> assign_rows(size_t rows, size_t columns, const std::vector<double>& costs) {
    std::vector<double> row_price(rows), column_price(columns + 1);
    std::vector<size_t> owner(columns + 1, nobody), came_from(columns);
    for (size_t newcomer = 0; newcomer < rows; ++newcomer) {
        std::vector<double> distance(columns, std::numeric_limits<double>::infinity());
        std::vector<uint8_t> is_reached(columns + 1);
        size_t column = columns;  // A spare one, where the path starts.
        for (owner[column] = newcomer; owner[column] != nobody;) {
            is_reached[column] = 1;
            const size_t row = owner[column], from = std::exchange(column, nobody);
            for (size_t j = 0; j < columns; ++j) {
                if (is_reached[j] != 0) continue;
                const double through = costs[row * columns + j] - row_price[row] - column_price[j];
                if (through < distance[j]) {
                    distance[j] = through;
                    came_from[j] = from;
                }
                // Among equals, a free column ends the search.
                if (column == nobody || std::pair(distance[j], owner[j] != nobody) <
                                            std::pair(distance[column], owner[column] != nobody))
                    column = j;
            }
            const double step = distance[column];
            for (size_t j = 0; j <= columns; ++j) {
                if (is_reached[j] != 0) {
                    row_price[owner[j]] += step;
                    column_price[j] -= step;
                } else
                    distance[j] -= step;
            }
        }
        for (; column != columns; column = came_from[column]) owner[column] = owner[came_from[column]];
    }
    owner.pop_back();
    return owner;
}

}  // namespace

std::vector<Pair> best_pairs(size_t rows, size_t columns, const std::function<double(size_t, size_t)>& gain) {
    const bool is_turned = rows > columns;
    const auto [fewer, more] = std::minmax({rows, columns});
    std::vector<double> costs(fewer * more);
    for (size_t i = 0; i < fewer; ++i)
        for (size_t j = 0; j < more; ++j)
            costs[i * more + j] = -std::max(is_turned ? gain(j, i) : gain(i, j), 0.0);
    const std::vector<size_t> owner = assign_rows(fewer, more, costs);
    std::vector<Pair> pairs;
    for (size_t j = 0; j < more; ++j)
        if (owner[j] != nobody && costs[owner[j] * more + j] < 0)
            pairs.push_back(is_turned ? Pair(j, owner[j]) : Pair(owner[j], j));
    return pairs;
}

}  // namespace framelane::tracking
