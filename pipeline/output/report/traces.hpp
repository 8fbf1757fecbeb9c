#pragma once

#include <random>

#include <nlohmann/json.hpp>
#include "pipeline/frame/frame.hpp"

namespace framelane::report {

/// Where things were and went, by their feet. Positions are fractions of the source frame.
class Traces {
public:
    static constexpr Size grid{96, 64};
    static constexpr size_t most_paths = 300;
    using Path = std::vector<Point>;

    void add(const Frame& frame);

    /// The seconds spent in each cell of the grid, row by row.
    const std::vector<double>& heat() const { return heat_; }
    /// All of them, or else a fair sample.
    std::vector<Path> paths() const;
    int64_t path_count() const { return ended_ + std::ssize(walks_); }

    nlohmann::json state() const;
    void restore(const nlohmann::json& state);

private:
    struct Walk {
        Path path;
        double seen_at = 0;
    };

    static void extend(Path& path, Point feet);
    void keep(Path path);

    std::vector<double> heat_ = std::vector<double>(grid.area());
    std::map<int64_t, Walk> walks_;  // By track.
    std::vector<Path> sample_;
    int64_t ended_ = 0;
    std::mt19937_64 random_{1};
};

}  // namespace framelane::report
