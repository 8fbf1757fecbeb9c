#pragma once

#include <set>

#include "pipeline/inference/graph/filters.hpp"

namespace framelane::inference {

/// Turns the nodes that work on feature maps into layers of one step each.
class LayerPlanner {
public:
    LayerPlanner(Scope& scope, const Readers& readers, std::vector<net::Layer>& layers)
        : scope_(scope), readers_(readers), layers_(layers) {}

    static bool knows(std::string_view kind);

    /// Defines the node's output and returns true, unless the node is arithmetic. Throws `Unsupported`.
    bool plan(const Node& node);

private:
    /// The slices that hold a value, and where each of its channels lies within them.
    struct Sources {
        std::vector<net::Slice> slices;
        std::vector<int> places;
        int channels = 0;
    };

    Sources sources_of(const Value& value) const;
    int add(net::Layer layer, Size size, int channels);
    void define(const Node& node, int map, std::span<const int> places);
    void define(const Convolution& convolution, int map, std::span<const int> places);

    bool may_merge(const Convolution& convolution) const;
    void convolve(const Node& node);
    void add_dense(std::span<Convolution> siblings, Value input);
    void add_depthwise(const Convolution& convolution, const Value& input);
    void pool(const Node& node);
    void enlarge(const Node& node);
    bool sum(const Node& node);

    Scope& scope_;
    const Readers& readers_;
    std::vector<net::Layer>& layers_;
    std::set<const Node*> folded_;
    /// By layer, the places that a depthwise filter has no use for.
    std::map<size_t, std::set<int>> spare_places_;
    /// The window of each pool so far, and its result.
    std::map<const Node*, std::pair<net::Window, int>> pools_;
};

}  // namespace framelane::inference
