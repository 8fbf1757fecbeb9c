#pragma once

#include <numeric>
#include <vector>

namespace framelane {

/// Union-find on the host.
class DisjointSets {
public:
    explicit DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    size_t root(size_t member) {
        while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
        return member;
    }
    void unite(size_t keeper, size_t other) { parents_[root(other)] = root(keeper); }

private:
    std::vector<size_t> parents_;
};

}  // namespace framelane
