#include "pipeline/tracking/template_tracker.hpp"

#include <numbers>
#include <numeric>

namespace framelane::tracking {
namespace {

constexpr double template_cells = 400;
/// In cells.
constexpr int search_reach = 12, surroundings = 8;

std::array<float, 3> bilinear(TemplateTracker::Colors picture, double x, double y) {
    x = std::clamp(x - 0.5, 0.0, picture.size.width - 1.0);
    y = std::clamp(y - 0.5, 0.0, picture.size.height - 1.0);
    const int left = static_cast<int>(x);
    const int top = static_cast<int>(y);
    std::array<float, 3> color{};
    for (const int down : {0, 1})
        for (const int across : {0, 1}) {
            const Rgba pixel = picture(std::min(left + across, picture.size.width - 1),
                                       std::min(top + down, picture.size.height - 1));
            const auto share =
                static_cast<float>((1 - std::abs(left + across - x)) * (1 - std::abs(top + down - y)));
            color[0] += share * static_cast<float>(pixel.r);
            color[1] += share * static_cast<float>(pixel.g);
            color[2] += share * static_cast<float>(pixel.b);
        }
    return color;
}

}  // namespace

TemplateTracker::TemplateTracker(Colors picture, const Box& box) : box_(box) {
    const auto cells = [](double shape) {
        return std::clamp(static_cast<int>(std::lround(std::sqrt(template_cells * shape))), 6, 64);
    };
    grid_ = {cells(box.width / box.height), cells(box.height / box.width)};
    const auto bell = [](int at, int length) { return std::sin(std::numbers::pi * (at + 0.5) / length); };
    for (int y = 0; y < grid_.height; ++y)
        for (int x = 0; x < grid_.width; ++x)
            window_.push_back(static_cast<float>(bell(x, grid_.width) * bell(y, grid_.height)));
    template_.resize(window_.size());
    weights_.resize(window_.size());
    learn(picture, 1);
}

size_t TemplateTracker::bin_of(const Color& color) {
    size_t bin = 0;
    for (const float level : color) bin = 16 * bin + std::min<size_t>(static_cast<size_t>(level) / 16, 15);
    return bin;
}

TemplateTracker::Patch TemplateTracker::sample(Colors picture, const Box& box, int margin) const {
    Patch patch{{grid_.width + 2 * margin, grid_.height + 2 * margin}};
    for (int y = -margin; y < grid_.height + margin; ++y)
        for (int x = -margin; x < grid_.width + margin; ++x) {
            const Color color = bilinear(picture, box.x + (x + 0.5) * box.width / grid_.width,
                                         box.y + (y + 0.5) * box.height / grid_.height);
            constexpr float rare = 1e-4F;
            const size_t bin = bin_of(color);
            patch.colors.push_back(color);
            patch.likeness.push_back((inside_[bin] + rare) / (inside_[bin] + around_[bin] + 3 * rare));
        }
    return patch;
}

void TemplateTracker::learn(Colors picture, float rate) {
    // The colours change more slowly than the shape.
    const float color_rate = rate < 1 ? rate / 4 : 1;
    const Patch wide = sample(picture, box_, surroundings);
    const float window_sum = std::reduce(window_.begin(), window_.end());
    for (float& share : inside_) share *= 1 - color_rate;
    for (float& share : around_) share *= 1 - rate;
    for (int y = -surroundings; y < grid_.height + surroundings; ++y)
        for (int x = -surroundings; x < grid_.width + surroundings; ++x) {
            const size_t bin = bin_of(wide.colors[(y + surroundings) * wide.size.width + x + surroundings]);
            if (x >= 0 && y >= 0 && x < grid_.width && y < grid_.height)
                inside_[bin] += color_rate * window_[y * grid_.width + x] / window_sum;
            else
                around_[bin] += rate / static_cast<float>(wide.size.area() - grid_.area());
        }

    const Patch own = sample(picture, box_, 0);
    for (size_t i = 0; i < template_.size(); ++i) {
        for (size_t c = 0; c < 3; ++c) template_[i][c] = std::lerp(template_[i][c], own.colors[i][c], rate);
        weights_[i] = window_[i] * (own.likeness[i] + 0.1F);
    }
    const float weight_sum = std::reduce(weights_.begin(), weights_.end());
    mean_ = {};
    variance_ = 0;
    for (size_t i = 0; i < template_.size(); ++i) {
        weights_[i] /= weight_sum;
        for (size_t c = 0; c < 3; ++c) mean_[c] += weights_[i] * template_[i][c];
    }
    for (size_t i = 0; i < template_.size(); ++i)
        for (size_t c = 0; c < 3; ++c)
            variance_ += weights_[i] * (template_[i][c] - mean_[c]) * (template_[i][c] - mean_[c]);
}

/// The box of the result is left open.
TemplateTracker::Match TemplateTracker::compare(const Patch& patch, int left, int top) const {
    // Without it, noise would decide between two places that are equally plain.
    constexpr float noise = 30;
    constexpr double weight_of_colors = 1.5;
    Color mean{};
    float squares = 0, product = 0, likeness = 0, window_sum = 0;
    for (int y = 0, i = 0; y < grid_.height; ++y)
        for (int x = 0; x < grid_.width; ++x, ++i) {
            const int cell = (top + y) * patch.size.width + left + x;
            for (size_t c = 0; c < 3; ++c) {
                const float value = patch.colors[cell][c] - mean_[c];
                mean[c] += weights_[i] * value;
                squares += weights_[i] * value * value;
                product += weights_[i] * value * (template_[i][c] - mean_[c]);
            }
            likeness += window_[i] * patch.likeness[cell];
            window_sum += window_[i];
        }
    const float variance = squares - mean[0] * mean[0] - mean[1] * mean[1] - mean[2] * mean[2];
    const double correlation =
        (product + noise) / std::sqrt((std::max(variance, 0.0F) + noise) * (variance_ + noise));
    return {{}, correlation, correlation + weight_of_colors * likeness / window_sum};
}

TemplateTracker::Match TemplateTracker::search(Colors picture, const Box& around, int reach) const {
    constexpr double cost_of_distance = 0.3;
    const Patch patch = sample(picture, around, reach);
    Match best{.score = -1e9};
    for (int y = -reach; y <= reach; ++y)
        for (int x = -reach; x <= reach; ++x) {
            Match match = compare(patch, reach + x, reach + y);
            match.score -= cost_of_distance * std::hypot(x, y) / search_reach;
            match.box = {around.x + x * around.width / grid_.width,
                         around.y + y * around.height / grid_.height, around.width, around.height};
            if (match.score > best.score) best = match;
        }
    return best;
}

std::optional<Box> TemplateTracker::advance(Colors picture, double seconds) {
    constexpr double least_correlation = 0.5, longest_loss = 0.7, growth = 0.02, clearly = 0.005,
                     agility = 0.4;
    constexpr float learning_rate = 0.15F;
    const Point from = box_.centre();
    box_ = box_around({from.x + velocity_.x, from.y + velocity_.y}, box_.width, box_.height);

    const Match found = search(picture, box_, search_reach);
    if (found.correlation < least_correlation) {
        seconds_lost_ += seconds;
    } else {
        // A smaller box always has purer colours, so only the template decides on the size.
        Match best = found;
        for (const double change : {-growth, growth}) {
            const Match other = search(picture, found.box.grown(change), 1);
            if (other.correlation > best.correlation + clearly) best = other;
        }
        box_ = best.box;
        velocity_ = {std::lerp(velocity_.x, box_.centre().x - from.x, agility),
                     std::lerp(velocity_.y, box_.centre().y - from.y, agility)};
        seconds_lost_ = 0;
        learn(picture, learning_rate);
    }
    const bool has_left = intersection(box_, box_of(picture.size)).area() < 0.2 * box_.area();
    if (seconds_lost_ > longest_loss || has_left) return std::nullopt;
    return box_;
}

}  // namespace framelane::tracking
