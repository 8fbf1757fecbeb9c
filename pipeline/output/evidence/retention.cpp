#include "pipeline/output/evidence/retention.hpp"

#include <fmt/format.h>

#include <set>

#include "pipeline/base/pause.hpp"
#include "pipeline/output/ownership.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

struct OwnFile {
    std::string name;
    const Quota::Output* output;
    fs::file_time_type changed;
    int64_t bytes;
    bool may_be_open;
};

void add_own_files(const Quota::Output& output, std::vector<OwnFile>& files, const std::stop_token& stop) {
    const size_t first = files.size();
    std::error_code ignored;
    for (fs::directory_iterator it(absolute(output.pattern).parent_path(), ignored);
         it != fs::directory_iterator() && !stop.stop_requested(); it.increment(ignored)) {
        if (it->path().extension() != output.pattern.extension() || it->is_symlink(ignored) ||
            !it->is_regular_file(ignored))
            continue;
        const Ownership state = ownership_of(it->path(), output.pattern);
        if (state == Ownership::none) continue;
        std::error_code is_gone;
        const OwnFile file{it->path().filename(), &output, it->last_write_time(ignored),
                           static_cast<int64_t>(it->file_size(is_gone)), state == Ownership::unfinished};
        if (!is_gone) files.push_back(file);
    }
    // A kill leaves a file unfinished for good. Only the newest can stay open through an outage.
    const std::span own = std::span(files).subspan(first);
    const auto newest = std::ranges::max_element(own, {}, &OwnFile::changed);
    const auto lately = fs::file_time_type::clock::now() - std::chrono::minutes(1);
    for (OwnFile& file : own) file.may_be_open &= &file == &*newest || file.changed > lately;
}

}  // namespace

Quota Quota::of(const OutputSettings& output) {
    Quota quota;
    for (const SinkSettings& sink : output.sinks) {
        const auto keep = sink.get<KeepSettings>();
        if (!keep.is_limited() || !(sink.is_evidence() || sink.is_segmented())) continue;
        quota.bytes = keep.bytes;
        quota.outputs.push_back({sink.path, keep.seconds});
    }
    return quota;
}

void Quota::enforce(const Log& log, const std::stop_token& stop) const {
    std::vector<OwnFile> files;
    for (const Output& output : outputs) add_own_files(output, files, stop);
    std::ranges::sort(files, {}, [](const OwnFile& file) { return std::tie(file.changed, file.name); });
    int64_t total = 0;
    for (const OwnFile& file : files) total += file.bytes;
    const auto now = fs::file_time_type::clock::now();
    for (const OwnFile& file : files) {
        const fs::path& pattern = file.output->pattern;
        const bool is_old = file.output->seconds &&
                            std::chrono::duration<double>(now - file.changed).count() > *file.output->seconds;
        const bool is_due = is_old || (bytes && total > *bytes);
        if (stop.stop_requested() || file.may_be_open || !is_due) continue;
        const fs::path path = pattern.parent_path() / file.name;
        // What cannot be deleted must not cost a newer file its place.
        total -= file.bytes;
        if (!remove_if_ours(path, pattern) && is_present(path))
            log.warn(
                fmt::format("{} is kept, because it has been changed or cannot be deleted", path.string()));
    }
}

Retention::Retention(std::vector<Quota> quotas, Log log) {
    std::erase_if(quotas, [](const Quota& quota) { return quota.outputs.empty(); });
    if (quotas.empty()) return;
    thread_ = std::jthread([quotas = std::move(quotas), log = std::move(log)](const std::stop_token& stop) {
        constexpr size_t most_warnings = 10;
        constexpr int idle_share = 50;
        std::set<std::string> said;
        const Log once{.warn = [&](const std::string& line) {
            if (said.size() < most_warnings && said.insert(line).second) log.warn(line);
        }};
        const auto now = std::chrono::steady_clock::now;
        while (!stop.stop_requested()) {
            const auto began = now();
            for (const Quota& quota : quotas) once.warn_if_fails([&] { quota.enforce(once, stop); });
            const std::chrono::nanoseconds pause = idle_share * (now() - began);
            pause_until(now() + std::clamp<std::chrono::nanoseconds>(pause, std::chrono::seconds(1),
                                                                     std::chrono::minutes(10)),
                        stop);
        }
    });
}

}  // namespace framelane
