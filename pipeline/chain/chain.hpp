// What the user asked for: stages and their values. Values are checked as they enter.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pipeline/chain/registry.hpp"

namespace framelane {

constexpr size_t max_stages = 256;

struct StageSettings {
    const StageType* type = nullptr;
    std::string id;
    bool enabled = true;
    std::vector<Value> values;  ///< One for each of `params()`.
    /// The parameters with `is_on_for_low_latency` that the user has set to be off.
    std::set<std::string_view> turned_off;
    /// Runs instead of the stage that the values describe, and gives its results by other means.
    std::shared_ptr<Stage> substitute;

    /// With every value at its default, and no id yet.
    explicit StageSettings(const StageType& stage_type);

    const std::vector<Param>& params() const { return type->params; }

    /// The stage has a parameter of that name.
    const Value& value_of(std::string_view param) const {
        return values.at(std::ranges::find(params(), param, &Param::name) - params().begin());
    }

    /// Sets a parameter, or `enabled`. Throws `UsageError` that names the stage, the parameter and what would
    /// be valid.
    void set(std::string_view param, const Value& value);

    /// The user's own file of code that the stage runs. It is empty for any other stage, and for an example.
    std::string code_file() const;
    /// Becomes another version of the same stage. Values that were changed stay, as far as it allows them.
    void adopt(const StageType& version);

    bool operator==(const StageSettings&) const = default;
};

using Chain = std::vector<StageSettings>;

/// Gives each stage without an id its name, or `name_2` and so on where that is taken. Throws `UsageError`
/// if an id is reserved, malformed or used twice, or if there are too many stages.
void assign_ids(Chain& chain);

/// Reads `gray,gaussian@soft=sigma=2:border=wrap`. Throws `UsageError`.
Chain parse_chain(std::string_view text);
/// Reads the same, but gives ids only to the stages that state one.
Chain parse_stages(std::string_view text);

/// Text that `parse_chain` reads back, with the enabled stages and the values that are not defaults.
std::string chain_text(const Chain& chain);

/// One value that differs between two chains. Its parameter may be `enabled`.
struct ValueChange {
    std::string stage_id, param;
    Value value;
};

/// Returns nothing unless both have the same stages in the same order.
std::optional<std::vector<ValueChange>> changes_between(const Chain& before, const Chain& after);

/// Throws `UsageError` with the nearest id.
StageSettings& find_stage(Chain& chain, std::string_view id);

/// Turns on what makes live results come at once, as events and a viewer want them.
Chain with_low_latency(Chain chain);

/// The user's files of code that the stages name, those of disabled stages too. Each is listed once.
std::vector<std::string> code_files(const Chain& chain);

/// Applies `STAGE.PARAM=VALUE`, where STAGE is an id. Throws `UsageError`.
void apply_override(Chain& chain, std::string_view assignment);

// These two return the same text, with each relative path starting from `folder`. They read no file.

std::string rebased_chain(const std::string& text, const std::filesystem::path& folder);
std::string rebased_override(const std::string& assignment, const std::filesystem::path& folder);

}  // namespace framelane
