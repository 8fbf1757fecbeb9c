#include "pipeline/chain/preset_watcher.hpp"

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane {

PresetWatcher::PresetWatcher(std::filesystem::path path, std::vector<std::string> overrides, bool allows_code)
    : path_(std::move(path)),
      overrides_(std::move(overrides)),
      allows_code_(allows_code),
      applied_(FileStamp::of(path_)),
      seen_(applied_) {}

std::optional<Chain> PresetWatcher::poll(const Log& log) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) return std::nullopt;
    next_look_ = now + std::chrono::milliseconds(80);

    // A file that is still being written differs from one look to the next.
    const FileStamp before = std::exchange(seen_, FileStamp::of(path_));
    if (seen_ != before || seen_ == applied_) return std::nullopt;
    applied_ = seen_;
    try {
        Chain chain = load_preset(path_);
        if (!allows_code_) refuse_code(chain, path_);
        for (const std::string& assignment : overrides_) apply_override(chain, assignment);
        return chain;
    } catch (const Error& error) {
        warn_of_refused_chain(log, error.what());
        return std::nullopt;
    }
}

}  // namespace framelane
