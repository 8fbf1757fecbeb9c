#pragma once

#include "pipeline/inference/graph/onnx_file.hpp"
#include "pipeline/inference/graph/value.hpp"

namespace framelane::inference {

/// The values of a graph by name, as far as it is planned. Each call throws `Unsupported` for what is
/// missing.
class Scope {
public:
    Scope(const Graph& whole, std::vector<net::FeatureMap>& planned) : graph(whole), maps(planned) {}

    const Graph& graph;
    std::vector<net::FeatureMap>& maps;

    bool has(const std::string& name) const { return values_.contains(name); }
    void forget(const std::string& name) { values_.erase(name); }

    void define(const std::string& name, Value value) {
        require(std::ssize(value.elements) == count_of(value.shape));
        spend(value.elements.size());
        values_.insert_or_assign(name, std::move(value));
    }

    const Value& value(const std::string& name) {
        if (!has(name)) define(name, Value::constant(weights(name)));
        spend(values_.at(name).elements.size());
        return values_.at(name);
    }

    const Value& input(const Node& node, size_t index) { return value(name_of(node, index)); }
    Value input_by_pixel(const Node& node, size_t index) { return by_pixel(input(node, index), maps); }
    Numbers weights(const Node& node, size_t index) { return weights(name_of(node, index)); }

    /// Many settings were attributes before they became inputs. Without either, the list is empty.
    Shape integers(const Node& node, std::string_view attribute, size_t index) {
        return to_integers(node.has_input(index) ? input(node, index).numbers()
                                                 : node.attribute(attribute).numbers);
    }

    /// Counts numbers that are handled, so that no file keeps the planning busy for long.
    void spend(size_t numbers) {
        constexpr size_t most = size_t{1} << 29;
        spent_ += numbers;
        require(spent_ <= most, "too many numbers");
    }

private:
    static const std::string& name_of(const Node& node, size_t index) {
        require(node.has_input(index), "too few inputs");
        return node.inputs[index];
    }

    Numbers weights(const std::string& name) {
        const auto found = graph.constants.find(name);
        require(found != graph.constants.end(), "an input that should be a constant");
        spend(found->second.size() / sizeof(float));
        return read_numbers(found->second);
    }

    std::map<std::string, Value> values_;
    size_t spent_ = 0;
};

}  // namespace framelane::inference
