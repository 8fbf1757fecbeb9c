#include "pipeline/inference/graph/schedule.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/inference/graph/value.hpp"

namespace framelane::inference {
namespace {

using net::Layer;

std::vector<int> maps_read_by(const Layer& layer) {
    std::vector<int> maps(layer.sources.size());
    std::ranges::transform(layer.sources, maps.begin(), &net::Slice::map);
    if (layer.addend) maps.push_back(layer.addend->map);
    return maps;
}

bool only_resamples(const Layer& layer) {
    return !layer.convolution && !layer.depthwise;
}

bool is_plain_convolution(const Layer& layer) {
    return layer.convolution && !layer.depthwise && layer.enlargement == 1 && !layer.addend;
}

bool fits_bottleneck(const Layer& layer) {
    return layer.convolution->window.side == 1 ||
           std::ranges::max(layer.sources, {}, &net::Slice::channels).channels <= net::cell_channels;
}

class Fusion {
public:
    Fusion(net::Program& program, std::span<const int> kept)
        : maps_(program.maps), readers_(maps_.size()), layers_(std::exchange(program.layers, {})) {
        for (const Layer& layer : layers_)
            for (const int map : maps_read_by(layer)) readers_[map].push_back(&layer);
        for (const int map : kept) readers_[map].push_back(nullptr);
    }

    std::vector<Layer> fused() {
        for (Layer& layer : layers_) {
            if (join(layer)) continue;
            // A sum joins whichever of its operands it can.
            if (layer.addend) std::swap(layer.sources[0], *layer.addend);
            if (!layer.addend || !join(layer)) done_.push_back(std::move(layer));
        }
        return std::move(done_);
    }

private:
    /// The joined layer runs where the later one stood, so all that either reads is there.
    bool join(Layer& next) {
        const int map = next.sources[0].map;
        if (next.sources != std::vector<net::Slice>{{map, 0, maps_[map].channels}} ||
            readers_[map].size() != 1)
            return false;
        const auto maker = std::ranges::find(done_, map, &Layer::result);
        if (maker == done_.end() || !extend(*maker, next)) return false;
        maker->result = next.result;
        std::rotate(maker, maker + 1, done_.end());
        return true;
    }

    bool extend(Layer& layer, Layer& next) const {
        if (layer.addend) return false;
        const bool ends_filtered = layer.depthwise && !layer.projection && layer.pool == net::Window{};
        if (next.addend) {
            layer.addend = next.addend;
        } else if (next.depthwise && is_plain_convolution(layer) && fits_bottleneck(layer)) {
            layer.depthwise = std::move(next.depthwise);
        } else if (ends_filtered && is_plain_convolution(next) && next.convolution->window == net::Window{} &&
                   projects(layer, next)) {
            layer.projection = std::move(next.convolution);
        } else if (ends_filtered && only_resamples(next) && layer.convolution && halves_evenly(next)) {
            layer.pool = next.pool;
        } else {
            return false;
        }
        return true;
    }

    bool projects(const Layer& layer, const Layer& pointwise) const {
        if (maps_[pointwise.result].size != maps_[layer.result].size) return false;
        if (!layer.convolution) return true;
        // Where the two kinds take turns, pairs of them leave no depthwise filter on its own.
        const std::vector<const Layer*>& readers = readers_[pointwise.result];
        const bool begins_pair = readers.size() == 1 && readers[0] != nullptr && readers[0]->depthwise &&
                                 layer.convolution->activation == net::Activation::none;
        return !begins_pair && pointwise.convolution->outputs() <= net::most_projected;
    }

    bool halves_evenly(const Layer& pool) const {
        const Size before = maps_[pool.sources[0].map].size;
        return pool.pool == net::Window{2, 2, 0} &&
               maps_[pool.result].size == Size{before.width / 2, before.height / 2};
    }

    const std::vector<net::FeatureMap>& maps_;
    std::vector<std::vector<const Layer*>> readers_;
    std::vector<Layer> layers_, done_;
};

}  // namespace

void fuse_layers(net::Program& program, std::span<const int> kept) {
    program.layers = Fusion(program, kept).fused();
}

size_t place_maps(net::Program& program, std::span<const int> kept) {
    std::vector<size_t> last_use(program.maps.size());
    for (size_t index = 0; index < program.layers.size(); ++index)
        for (const int map : maps_read_by(program.layers[index])) last_use[map] = index;
    for (const int map : kept) last_use[map] = program.layers.size();

    struct Block {
        size_t end, last_use;
    };
    std::map<size_t, Block> taken;
    size_t span = 0;
    const auto place = [&](int map) {
        net::FeatureMap& placed = program.maps[map];
        const auto halves = round_up<size_t>(placed.size.area() * placed.channels, 128);
        size_t offset = 0;
        for (auto block = taken.begin(); block != taken.end() && block->first < offset + halves; ++block)
            offset = block->second.end;
        taken[offset] = {offset + halves, last_use[map]};
        span = std::max(span, offset + halves);
        require(span <= size_t{1} << 30, "feature maps of more than 2 GB");
        placed.offset = static_cast<int>(offset);
    };
    place(0);
    for (size_t index = 0; index < program.layers.size(); ++index) {
        std::erase_if(taken, [&](const auto& block) { return block.second.last_use < index; });
        place(program.layers[index].result);
    }
    return span;
}

}  // namespace framelane::inference
