#include "pipeline/output/provenance.hpp"

#include <fmt/format.h>
#include <sys/xattr.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "pipeline/base/text.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/input/input_members.hpp"
#include "pipeline/libav/digest.hpp"
#include "pipeline/review/edits_file.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

constexpr const char* provenance_attribute = "user.framelane.provenance";

constexpr size_t max_record_bytes = 1024;

std::string stored_record_of(const fs::path& file) {
    std::string text(max_record_bytes, '\0');
    ssize_t size = getxattr(file.c_str(), provenance_attribute, text.data(), text.size());
    if (size < 0) size = std::ifstream(fallback_record_of(file)).read(text.data(), std::ssize(text)).gcount();
    text.resize(size);
    return text;
}

}  // namespace

std::string_view Provenance::difference_from(const Provenance& other) const {
    if (input != other.input) return "another input";
    if (chain != other.chain) return "another chain";
    return options != other.options ? "other options" : "";
}

std::string input_digest(const InputSettings& input, SequenceIndex& sequences) {
    const std::vector<fs::path> files = files_of(input, sequences);
    Digest digest;
    if (files.empty() || input.format == "lavfi") digest.add(display_name(input.name));
    // Of a long sequence or playlist, most members count only with their size.
    const size_t stride = files.size() / 64 + 1;
    for (size_t i = 0; i < files.size(); ++i) {
        std::error_code ignored;
        if (i % stride == 0)
            digest.add_sample(files[i]);
        else
            digest.add(std::to_string(file_size(files[i], ignored)));
    }
    return digest.finish();
}

std::string frames_digest(const InputSettings& input, SequenceIndex& sequences) {
    const FieldRate rate = input.field_rate();
    return input_digest(input, sequences) + (rate == FieldRate::frame   ? ""
                                             : rate == FieldRate::field ? "-field"
                                                                        : "-film");
}

std::string chain_digest(const Chain& chain, const std::optional<review::Edits>& edits) {
    Chain by_content = chain;
    for (StageSettings& stage : by_content)
        for (size_t i = 0; i < stage.values.size(); ++i) {
            if (!stage.enabled || !stage.params()[i].is_path(stage.values[i])) continue;
            const fs::path file = std::get<std::string>(stage.values[i]);
            check_file_size(file, stage.params()[i].max_file_bytes);
            stage.values[i] = Digest().add_file(file).finish();
        }
    // That text leaves out defaults, so a parameter that a later release adds outdates nothing.
    Digest digest;
    digest.add(chain_text(by_content));
    // Raise this number whenever the same chain comes to hide more, so that its earlier outputs are outdated.
    if (ChainTraits(chain).hides()) digest.add("hiding 2");
    if (edits) digest.add(review::edits_text({*edits}));
    return digest.finish();
}

std::string options_digest(const InputSettings& input, const SinkSettings* sink) {
    // Only what differs from its default counts, and by name, so an option that is added or moved outdates
    // nothing.
    std::map<std::string_view, std::vector<std::string>> shaping;
    const auto note = [&](const auto& options, const auto& settings) {
        for (const auto& option : options)
            if (option.shapes_output) shaping[option.name] = option.get(settings);
    };
    note(Options<InputSettings>::declared(), input);
    if (sink != nullptr) note(sink_type_for(*sink).options, sink->values);
    Digest digest;
    for (const auto& [name, texts] : shaping)
        for (const std::string& text : texts) digest.add(name).add(text);
    return digest.finish();
}

std::string options_digest_1(const InputSettings& input, const Chain& chain, const SinkSettings* sink) {
    Digest digest;
    digest.add(fmt::format("{} {} {}", input.start, input.end.value_or(-1), input.frames.value_or(-1)));
    digest.add(input.format);
    for (const auto& [key, value] : input.options) digest.add(key).add(value);
    if (sink != nullptr && sink->content == Content::pictures) {
        const auto given = [&](std::string_view name) {
            const auto found = sink->values.find(name);
            return found != sink->values.end() ? found->second.front() : "";
        };
        const bool is_video = !sink_type_for(*sink).numbers_files;
        const bool overlay =
            given("no_overlay").empty() && (!given("overlay").empty() || !ChainTraits(chain).hides());
        const std::map<std::string, int> qualities{
            {"low", 0}, {"medium", 1}, {"", 2}, {"best", 3}, {"lossless", 4}};
        digest.add(
            fmt::format("{} {} {}", overlay, is_video ? given("codec") : "", qualities.at(given("quality"))));
        if (!given("no_audio").empty()) digest.add("no sound");
        if (is_video && !given("bitrate").empty()) digest.add("rate " + given("bitrate"));
        if (!given("segment").empty()) digest.add("segment " + given("segment"));
    }
    if (input.clock) digest.add(fmt::format("clock {}", input.clock->time_since_epoch().count()));
    return digest.finish();
}

fs::path fallback_record_of(const fs::path& file) {
    return state_folder() / "provenance" / Digest().add(resolved(file).string()).finish();
}

void record_provenance(const fs::path& file, const Provenance& provenance) {
    const std::string text = nlohmann::ordered_json{
        {"version", provenance.version},
        {"output", Digest().add_sample(file).finish()},
        {"input", provenance.input},
        {"chain", provenance.chain},
        {"options",
         provenance.options}}.dump();
    if (setxattr(file.c_str(), provenance_attribute, text.data(), text.size(), 0) != 0)
        replace_file(fallback_record_of(file), text);
}

std::optional<Provenance> provenance_of(const fs::path& file) {
    const std::string text = stored_record_of(file);
    if (text.empty()) return std::nullopt;
    return parse_provenance(text, Digest().add_sample(file).finish());
}

std::optional<Provenance> parse_provenance(std::string_view text, const std::string& output_digest) {
    try {
        const auto record = nlohmann::json::parse(text.substr(0, max_record_bytes));
        const int version = record.at("version");
        if (version < 1 || version > Provenance::newest_version || record.at("output") != output_digest)
            return std::nullopt;
        return Provenance{record.at("input"), record.at("chain"), record.at("options"), version};
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

}  // namespace framelane
