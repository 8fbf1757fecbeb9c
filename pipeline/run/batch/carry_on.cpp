#include "pipeline/run/batch/carry_on.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/demux/demuxer.hpp"

namespace framelane::batch {
namespace {

bool has_earlier_files(const OutputSettings& output) {
    const auto is_there = [&](const std::filesystem::path& path) {
        return is_present(output.first_file_of(path));
    };
    return std::ranges::any_of(output.paths(), is_there) ||
           std::ranges::any_of(output.sinks,
                               [](const SinkSettings& sink) { return sink.member && is_present(sink.path); });
}

/// A web server or a generator may give a video that ends, and only opening it tells.
bool is_known_to_end(const InputSettings& input) {
    if (input.live == Live::on ||
        (classify(input) != InputKind::device && !lowercase(input.name).starts_with("http")))
        return false;
    try {
        Endpoint endpoint(input, Log{});
        return !Demuxer(endpoint, {}, Log{}).is_live();
    } catch (const Error&) {
        return false;  // A camera's history must not be replaced just because it is away.
    }
}

}  // namespace

bool carries_on(const Entry& entry, const RunSettings& common, Resume resume) {
    InputSettings input = common.input;
    input.name = entry.input;
    if (entry.output.overwrite || !may_be_live(input)) return false;
    if (resume == Resume::no) return entry.output.can_be_added_to();
    return !has_earlier_files(entry.output) || !is_known_to_end(input);
}

}  // namespace framelane::batch
