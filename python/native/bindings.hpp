// Each file binds what it is named after. python/framelane/_native.pyi declares it all.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "pipeline/run/library/owned_frame.hpp"
#include "pipeline/settings/run_spec.hpp"
#include "python/native/interpreter.hpp"

namespace framelane::python {

/// A DLPack capsule of any shape and type, and whether unknown streams may be writing it.
using Tensor = std::tuple<nb::ndarray<nb::ro>, bool>;

/// Throws `UsageError` unless it is a picture. It is valid as long as the tensor.
std::optional<library::ExternalImage> array_of(const std::optional<Tensor>& tensor);

/// The names of options, each with one of its values.
using Keywords = std::vector<std::tuple<std::string, nb::bytes>>;

/// Throws `UsageError`.
RunSpec spec_of(const Keywords& keywords);

void bind_options(nb::module_& module);
void bind_frames(nb::module_& module);
void bind_reader(nb::module_& module);
void bind_chain(nb::module_& module);
void bind_writer(nb::module_& module);

}  // namespace framelane::python
