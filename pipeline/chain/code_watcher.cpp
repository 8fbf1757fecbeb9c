#include "pipeline/chain/code_watcher.hpp"

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/chain/preset_watcher.hpp"

namespace framelane {

void SavedCode::apply_to(Chain& chain) const {
    for (StageSettings& stage : chain)
        if (stage.code_file() == file) stage.adopt(*version);
}

std::vector<SavedCode> CodeWatcher::poll(const Chain& chain, const Log& log) {
    constexpr std::chrono::milliseconds interval(20);
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) return {};
    next_look_ = now + interval;

    std::vector<SavedCode> saved;
    for (const StageSettings& stage : chain) {
        const std::string file = stage.code_file();
        if (file.empty()) continue;
        const FileStamp stamp = FileStamp::of(file);
        // An editor may be in the middle of replacing it.
        if (stamp.size == 0 || abs(std::filesystem::file_time_type::clock::now() - stamp.written) < interval)
            continue;
        if (std::exchange(seen_[file], stamp) == stamp) continue;
        try {
            if (const StageType& version = stage.type->for_code(file); &version != stage.type)
                saved.push_back({file, &version});
        } catch (const Error& error) {
            warn_of_refused_chain(log, error.what());
        }
    }
    return saved;
}

}  // namespace framelane
