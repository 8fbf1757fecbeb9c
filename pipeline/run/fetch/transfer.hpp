// What downloading a model and installing the runtime have in common.
#pragma once

#include <filesystem>
#include <stop_token>

#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/base/log.hpp"

namespace framelane::fetch {

struct Context {
    Log log;
    /// Gets a line that replaces the last one, such as "yunet: 0.1 of 0.2 MB", and an empty one at the end.
    Log::Handler on_progress = [](const std::string& /*line*/) {};
    std::stop_token stop;
    bool is_offline = false;
};

/// Makes the folder, and waits until no other run is filling it. The lock goes with the descriptor, however
/// the process ends. Throws `Error` or `Interrupted`.
FileDescriptor lock_folder(const std::filesystem::path& folder, const Context& context);

struct Download {
    std::string name, url, sha256;
    int64_t bytes = 0;
};

/// `target` appears only once it is whole and has the right hash. Throws `Error` or `Interrupted`.
void download(const Download& wanted, const std::filesystem::path& target, const Context& context);

/// Has pip put that build of ONNX Runtime in its folder, which appears only once it is whole. Throws `Error`
/// or `Interrupted`.
void install_runtime(int cuda_version, const Context& context);

}  // namespace framelane::fetch
