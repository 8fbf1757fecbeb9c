#include <fmt/format.h>

#include "app/commands.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/inference/onnxruntime/runtime.hpp"
#include "pipeline/inference/store.hpp"

namespace framelane::app {
namespace {

/// What is named, and the runtime if those need it. Without a name, the models of the built-in presets.
std::vector<std::string> things_for(std::vector<std::string> names, const Backend& backend) {
    if (names.empty()) {
        Chain all;
        for (const std::string& preset : built_in_presets())
            std::ranges::copy(load_preset(find_preset(preset)), std::back_inserter(all));
        names = fetch::models_of(all);
    }
    if (std::erase(names, fetch::runtime_name) > 0 || !backend.cuda_handles())
        names.emplace(names.begin(), fetch::runtime_name);
    return names;
}

}  // namespace

void fetch_ahead(const RunSpec& spec, const std::vector<std::string>& names, Console& console,
                 const std::stop_token& stop) {
    std::vector<std::string_view> known = inference::published_names();
    known.push_back(fetch::runtime_name);
    for (const std::string& name : names)
        if (std::ranges::count(known, name) == 0) throw UsageError(unknown_name("name", name, known));
    const auto backend = spec.open_backend({.warn = console.log().warn});
    const std::vector<std::string> things = things_for(names, *backend);
    int failures = 0;
    for (const std::string& name : things) {
        try {
            const std::filesystem::path place =
                fetch::get(name, *backend, console.fetch_context(stop, spec.offline));
            if (name == fetch::runtime_name) inference::Runtime::get();
            console.clear_progress();
            console.say(fmt::format("{} is in {}", name, place.string()));
        } catch (const Interrupted&) {
            throw;
        } catch (const Error& error) {
            console.clear_progress();
            console.error(error.what());
            ++failures;
        }
    }
    if (failures > 0) throw Error(fmt::format("{} of {} could not be fetched", failures, things.size()));
}

}  // namespace framelane::app
