#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <random>
#include <stop_token>

#include "kernels/error.hpp"

namespace framelane::training {

/// The standard's distributions differ between libraries; its engines do not.
class Random {
public:
    explicit Random(uint64_t seed) : engine_(seed) {}

    uint64_t next() { return engine_(); }
    double between(double low, double high) {
        return low + (high - low) * 0x1p-53 * static_cast<double>(next() >> 11);
    }
    double around(double reach) { return between(-reach, reach); }
    bool chance(double probability) { return between(0, 1) < probability; }
    size_t below(size_t count) { return next() % count; }

    /// Leaves at most `count` of them.
    template <class T>
    void thin(std::vector<T>& items, size_t count) {
        for (size_t i = 0; i < count && items.size() > count; ++i)
            std::swap(items[i], items[i + below(items.size() - i)]);
        items.resize(std::min(items.size(), count));
    }

private:
    std::mt19937_64 engine_;
};

/// Makes `count` items in parallel. Each has random numbers of its own, so the threads do not show.
template <class Make>
auto make_many(size_t count, Random& random, const std::stop_token& stop, Make make) {
    std::vector<decltype(make(size_t{}, random))> items(count);
    tbb::parallel_for(size_t{0}, count, [&, seed = random.next()](size_t i) {
        if (stop.stop_requested()) return;
        Random own(seed + i);
        items[i] = make(i, own);
    });
    if (stop.stop_requested()) throw Interrupted();
    return items;
}

}  // namespace framelane::training
