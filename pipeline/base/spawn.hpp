#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

namespace framelane {

/// Starts a program from the PATH, without a shell. `descriptors` gives, for each of the child's, ours that
/// it copies. The child's messages are in plain English. Throws `Error` if it cannot be started.
pid_t spawn(std::vector<std::string> words, const std::map<int, int>& descriptors);

}  // namespace framelane
