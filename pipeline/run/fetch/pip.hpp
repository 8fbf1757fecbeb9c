// Getting the files of wheels through pip, which knows the user's index and proxy.
#pragma once

#include <string>
#include <vector>

#include "pipeline/run/fetch/transfer.hpp"

namespace framelane::fetch {

/// Downloads the wheels into `scratch`, and unpacks them into `folder`. The programs that it starts keep
/// `lock`, so that one which outlives a killed run does not meet the next in the same folder. Throws `Error`
/// or `Interrupted`.
void unpack_wheels(const std::vector<std::string>& requirements, const std::filesystem::path& folder,
                   const std::filesystem::path& scratch, const FileDescriptor& lock, const Context& context);

}  // namespace framelane::fetch
