// Which labels and detections have to do with each other.
#pragma once

#include <span>

#include "pipeline/labels/box_file.hpp"

namespace framelane::labels {

/// No label at all, and the `object` of a model that was given no name, stand for any class.
bool is_of_any_class(std::string_view label);
bool can_match(std::string_view a, std::string_view b);

/// The classes of the boxes that have to be found, each once, as first spelt. One that is empty stands for
/// any.
void add_classes(std::span<const Detection> labels, std::vector<std::string>& classes);
std::vector<std::string> classes_in(const BoxFile& labels);

/// Throws `UsageError` unless `wanted` can match one of `classes`.
void require_class(const std::string& wanted, const std::vector<std::string>& classes);
void keep_class(const std::string& wanted, std::vector<Detection>& boxes);

}  // namespace framelane::labels
