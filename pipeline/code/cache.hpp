// Compiled kernels, kept in the user's cache.
#pragma once

#include <string>

#include "kernels/backend.hpp"

namespace framelane::code {

/// The entry of that code on the backend. It is compiled unless the cache holds it undamaged. Throws
/// `CompileError` or `Error`.
void* load_cached(const std::string& text, Backend& backend);

}  // namespace framelane::code
