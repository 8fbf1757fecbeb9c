#include "pipeline/chain/watchers.hpp"

#include "kernels/error.hpp"

namespace framelane {

std::optional<Chain> PresetWatcher::poll(const Log& log) {
    try {
        if (file_.poll()) return spec_.make();
    } catch (const Error& error) {
        warn_of_refused_chain(log, error.what());
    }
    return std::nullopt;
}

void SavedCode::apply_to(Chain& chain) const {
    for (StageSettings& stage : chain)
        if (stage.code_file() == file) stage.adopt(*version);
}

std::vector<SavedCode> CodeWatcher::poll(const Chain& chain, const Log& log) {
    std::vector<SavedCode> saved;
    for (const StageSettings& stage : chain) {
        const std::string file = stage.code_file();
        if (file.empty()) continue;
        const auto [watch, is_new] = files_.try_emplace(file, file);
        if (is_new) watch->second.forget();  // It may have been saved since the chain read it.
        if (!watch->second.poll()) continue;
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
