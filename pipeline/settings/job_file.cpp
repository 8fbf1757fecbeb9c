#include "pipeline/settings/job_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/settings/options_reader.hpp"

namespace framelane {
namespace {

constexpr int job_version = 1;

bool takes_a_table(std::string_view key) {
    const auto option = std::ranges::find(run_options(), key, &OptionInfo::name);
    return option != run_options().end() && option->type == OptionType::table;
}

std::string table_text(std::span<const std::string> assignments) {
    std::vector<std::string> keys, entries;
    for (const std::string& assignment : assignments) {
        const size_t sign = assignment.find('=');
        const std::string key = assignment.substr(0, sign);
        const size_t place = std::ranges::find(keys, key) - keys.begin();
        if (place == keys.size()) keys.push_back(key);
        entries.resize(keys.size());
        entries[place] =
            fmt::format("{} = {}", toml_string(key), bare_or_quoted(assignment.substr(sign + 1)));
    }
    return fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

std::string value_text(const RunOption& option, std::vector<std::string> texts) {
    if (option.type == OptionType::table) return table_text(texts);
    const bool may_be_bare = option.type != OptionType::text && option.type != OptionType::file;
    for (std::string& text : texts) text = may_be_bare ? bare_or_quoted(text) : quoted_for_job(text);
    return texts.size() == 1 ? texts.front() : fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace

RunSpec load_job(const std::filesystem::path& path, const Arguments& further) {
    const Arguments arguments =
        overridden(parse_job(read_text_file(path, max_settings_bytes), path), further);
    RunSpec spec = make_spec(arguments);
    try {
        spec.output.sinks({});
    } catch (const IdleOption& error) {
        const auto culprit = std::ranges::find(arguments, &find_run_option(error.name), &Argument::option);
        if (culprit->place.empty()) throw;
        throw UsageError(fmt::format("{}: {}", culprit->place, error.what()));
    }
    spec.chain.job = path;
    return spec;
}

Arguments parse_job(std::string_view text, const std::filesystem::path& path) {
    OptionsReader reader(path);
    Arguments arguments;
    reader.read(text, [&](const toml::table& root) {
        reader.read_version(root, job_version, "jobs");
        for (const auto& [key, node] : in_written_order(root)) {
            reader.point_at(*node);
            if (node->is_table() && (key == "camera" || key == "defaults"))
                throw UsageError("this is a site, not a job; run it with: framelane serve " + path.string());
            if (node->is_table() && !takes_a_table(key))
                throw UsageError(fmt::format(
                    "a job has no section [{}]; its keys stand at the top, before any [set]", key));
            if (key != "version")
                std::ranges::move(reader.read_option(find_run_option(key), *node),
                                  std::back_inserter(arguments));
        }
    });
    return rebased(std::move(arguments), path.parent_path());
}

std::string job_text(const RunSpec& spec, Secrets secrets) {
    const Arguments arguments = rebased(arguments_of(spec, secrets), std::filesystem::current_path());
    std::string text = fmt::format("version = {}\n", job_version);
    for (const RunOption& option : run_options()) {
        std::vector<std::string> texts;
        for (const Argument& argument : arguments)
            if (argument.option == &option) texts.push_back(argument.text);
        if (!texts.empty() && option.name != consent_key)
            text += fmt::format("{} = {}\n", option.name, value_text(option, std::move(texts)));
    }
    return text;
}

}  // namespace framelane
