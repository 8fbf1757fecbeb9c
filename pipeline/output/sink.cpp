#include "pipeline/output/sink.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

/// Results on standard output are JSON Lines.
std::string extension_of(const std::filesystem::path& path, Content content) {
    return path == "-" && content == Content::results ? ".jsonl" : lowercase(path.extension().string());
}

[[noreturn]] void refuse_extension(const SinkSettings& settings) {
    std::vector<std::string_view> known;
    for (const SinkType* type : sink_types())
        if (type->content == settings.content)
            known.insert(known.end(), type->extensions.begin(), type->extensions.end());
    const char* what = settings.content == Content::pictures ? "output format" : "results format";
    throw UsageError(settings.path.string() + ": " +
                     unknown_name(what, extension_of(settings.path, settings.content), known));
}

}  // namespace

const SinkType* find_sink_type(const std::filesystem::path& path, Content content) {
    const std::string extension = extension_of(path, content);
    for (const SinkType* type : sink_types())
        if (type->content == content && std::ranges::count(type->extensions, extension) > 0) return type;
    return nullptr;
}

const SinkType& sink_type_for(const SinkSettings& settings) {
    const SinkType* type = find_sink_type(settings.path, settings.content);
    if (type == nullptr) refuse_extension(settings);
    if (type->check_settings) type->check_settings(settings);
    return *type;
}

bool is_sequence(const SinkSettings& settings) {
    const SinkType* type = find_sink_type(settings.path, settings.content);
    return type != nullptr && type->numbers_files && SequencePattern::parse(settings.path);
}

}  // namespace framelane
