// The Hungarian method with shortest augmenting paths.
#include "pipeline/tracking/assignment.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include "kernels/disjoint_sets.hpp"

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

struct Offer {
    size_t row, column;
    double gain;
};

void add_best_pairs(std::span<const Offer> offers, std::vector<Pair>& pairs) {
    const auto distinct = [&](size_t Offer::* side) {
        std::vector<size_t> all(offers.size());
        std::ranges::transform(offers, all.begin(), side);
        std::ranges::sort(all);
        all.erase(std::ranges::unique(all).begin(), all.end());
        return all;
    };
    const std::vector<size_t> rows = distinct(&Offer::row);
    const std::vector<size_t> columns = distinct(&Offer::column);
    const bool is_turned = rows.size() > columns.size();
    const auto [fewer, more] = std::minmax({rows.size(), columns.size()});
    std::vector<double> costs(fewer * more);
    for (const Offer& offer : offers) {
        const size_t row = std::ranges::lower_bound(rows, offer.row) - rows.begin();
        const size_t column = std::ranges::lower_bound(columns, offer.column) - columns.begin();
        costs[is_turned ? column * more + row : row * more + column] = -offer.gain;
    }
    const std::vector<size_t> owner = assign_rows(fewer, more, costs);
    for (size_t j = 0; j < more; ++j)
        if (owner[j] != nobody && costs[owner[j] * more + j] < 0)
            pairs.push_back(is_turned ? Pair(rows[j], columns[owner[j]]) : Pair(rows[owner[j]], columns[j]));
}

}  // namespace

std::vector<Pair> best_pairs(size_t rows, size_t columns, const std::function<double(size_t, size_t)>& gain) {
    // The method takes time by the cube, but in a crowd only neighbours compete.
    std::vector<Offer> offers;
    DisjointSets rivals(rows + columns);
    for (size_t row = 0; row < rows; ++row)
        for (size_t column = 0; column < columns; ++column)
            if (const double worth = gain(row, column); worth > 0) {
                offers.push_back({row, column, worth});
                rivals.unite(row, rows + column);
            }
    const auto group_of = [&](const Offer& offer) { return rivals.root(offer.row); };
    std::ranges::sort(offers, {}, group_of);

    std::vector<Pair> pairs;
    for (auto first = offers.begin(); first != offers.end();) {
        const auto end = std::ranges::upper_bound(first, offers.end(), group_of(*first), {}, group_of);
        add_best_pairs({std::exchange(first, end), end}, pairs);
    }
    // New ids are given in this order.
    std::ranges::sort(pairs, {}, [&](const Pair& pair) { return rows > columns ? pair.first : pair.second; });
    return pairs;
}

}  // namespace framelane::tracking
