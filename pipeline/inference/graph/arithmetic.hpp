#pragma once

#include "pipeline/inference/graph/scope.hpp"

namespace framelane::inference {

/// The arithmetic after a network's last layers. What concerns only constants is done at once.
class Arithmetic {
public:
    explicit Arithmetic(Scope& scope) : scope_(scope) {}

    static bool knows(std::string_view kind);

    // These throw `Unsupported`.

    Value plan(const Node& node);
    /// The convolution with which YOLOv8 takes the mean of a box's distribution.
    Value weighted_sum(const Node& convolution);
    /// Has the outputs written as plain floats. Nothing is planned after it.
    void write(std::vector<Value> outputs);

    /// The feature maps that it reads.
    std::vector<int> maps_read() const;
    size_t floats() const;
    /// Once the maps have their offsets. The floats begin at `offset`, and end with the outputs.
    std::vector<net::Pass> passes(int offset) const;

private:
    struct Step {
        net::Operation operation;
        std::vector<Element> left, right;  ///< The second is empty if the operation has one operand.
        /// It reads only steps that are less deep.
        int depth = 0;
    };

    Value apply(net::Operation operation, Value left, std::optional<Value> right = std::nullopt);
    Value reduce(net::Operation operation, Value value, int axis);
    Value softmax(const Node& node);

    Scope& scope_;
    std::vector<Step> steps_;
    int depths_ = 0;
};

}  // namespace framelane::inference
