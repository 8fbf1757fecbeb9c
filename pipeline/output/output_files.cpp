#include "pipeline/output/output_files.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <mutex>
#include <ranges>

#include <fmt/format.h>
#include "kernels/error.hpp"
#include "pipeline/base/clock_time.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

/// Or a failing input could remove a new folder just as another input is about to write there.
std::mutex folders_mutex;

[[noreturn]] void refuse_existing(const fs::path& path) {
    throw Error(path.string() + " exists; add -y to replace it");
}

bool is_same_file(const fs::path& one, const fs::path& other) {
    const auto identity = identity_of(one);
    return resolved(one) == resolved(other) || (identity && identity == identity_of(other));
}

}  // namespace

fs::path marker_of(const fs::path& output) {
    return output.string() + ".incomplete";
}

std::optional<SequencePattern> numbering_of(const fs::path& output) {
    constexpr std::string_view field = "{segment}";
    constexpr int digits = 6;
    const std::string name = output.filename();
    const size_t at = name.find(field);
    if (at == std::string::npos) return SequencePattern::parse(output);
    return SequencePattern{output.parent_path(), name.substr(0, at), name.substr(at + field.size()), digits};
}

std::vector<fs::path> existing_files(const fs::path& output, bool is_sequence, SequenceIndex& sequences) {
    std::vector<fs::path> files;
    if (const auto pattern = is_sequence ? numbering_of(output) : std::nullopt)
        for (const int64_t number : sequences.existing(*pattern)) files.push_back(pattern->file(number));
    else if (is_present(output))
        files.push_back(output);
    return files;
}

void set_aside(const fs::path& path, const Log& log) {
    std::error_code reason;
    const auto changed = last_write_time(path, reason);
    if (reason) return;
    const auto clock =
        std::chrono::floor<std::chrono::microseconds>(std::chrono::file_clock::to_sys(changed));
    const std::string stem = path.stem().string() + "." + local_text(local_seconds(clock), "%FT%H-%M-%S");
    fs::path aside = path.parent_path() / (stem + path.extension().string());
    for (int number = 2; is_present(aside); ++number)
        aside.replace_filename(fmt::format("{}.{}{}", stem, number, path.extension().string()));
    rename(path, aside, reason);
    if (reason) cannot_write(aside, reason.value());
    log.note(fmt::format("{} cannot be added to, so what it held is now {}", path.string(), aside.string()));
}

OutputFiles::OutputFiles(bool overwrite, InputFiles inputs, std::shared_ptr<SequenceIndex> sequences)
    : overwrite_(overwrite),
      inputs_(std::move(inputs)),
      sequences_(sequences ? std::move(sequences) : std::make_shared<SequenceIndex>()) {}

void OutputFiles::refuse_input(const fs::path& path, bool is_sequence) const {
    if (path == "-") return inputs_.refuse(path);
    for (const fs::path& file : existing_files(path, is_sequence, *sequences_)) inputs_.refuse(file);
    if (!is_stream(path)) inputs_.refuse(marker_of(path));
}

void OutputFiles::check_file(const fs::path& path) const {
    if (!is_present(path) || is_stream(path)) return;
    const fs::path file = destination_of(path);
    if (is_directory(file)) cannot_write(path, EISDIR);
    if (!overwrite_ && !carrying_on_) refuse_existing(path);
    if (access(file.c_str(), W_OK) != 0) cannot_write(path, errno);
}

void OutputFiles::refuse_second_claim(const fs::path& path) const {
    for (const Claim& other : claims_) {
        if (is_same_file(path, other.path)) throw UsageError(path.string() + " is named for two outputs");
        if (is_same_file(path, marker_of(other.path)) || is_same_file(marker_of(path), other.path))
            throw UsageError(path.string() + " and " + other.path.string() +
                             " cannot both be outputs, because one marks the other as incomplete");
    }
}

void OutputFiles::claim(const fs::path& path, bool is_sequence) {
    // No member of a sequence that is carried on is replaced, and there may be a year's worth.
    const bool checks_members = is_sequence && !carrying_on_;
    refuse_input(path, checks_members);
    if (path == "-") return;
    for (const fs::path& file : existing_files(path, checks_members, *sequences_)) check_file(file);
    if (is_stream(path)) return;
    refuse_second_claim(path);

    fs::path folder = absolute(path).parent_path();
    for (std::error_code ignored; !exists(folder, ignored) && folder.has_relative_path();)
        folder = folder.parent_path();
    if (!is_directory(folder)) cannot_write(path, ENOTDIR);
    if (access(folder.c_str(), W_OK) != 0) cannot_write(path, errno);
    Claim& claim = claims_.emplace_back(Claim{path, is_sequence ? numbering_of(path) : std::nullopt});
    if (!carrying_on_) return;
    if (claim.pattern) claim.members = claim.earlier_members = claim.pattern->last();
    const fs::path last = claim.pattern ? claim.pattern->file(claim.members) : path;
    if (is_present(last)) claim.earlier_file = last;
    has_earlier_files_ |= !claim.earlier_file.empty();
}

void OutputFiles::refuse_earlier_files() const {
    for (const Claim& claim : claims_)
        if (!claim.earlier_file.empty()) refuse_existing(claim.earlier_file);
}

void OutputFiles::make_way(const fs::path& path) const {
    if (carrying_on_ && !is_stream(path)) set_aside(path, *carrying_on_);
}

void OutputFiles::replace(const fs::path& path, std::string_view content) const {
    // Hours of work may have passed since the claim.
    inputs_.refuse(path);
    check_file(path);
    replace_file(path, content);
}

void OutputFiles::make_folders_for(const fs::path& path) {
    fs::path folder;
    for (const fs::path& part : path.parent_path()) {
        std::error_code reason;
        folder /= part;
        if (create_directory(folder, reason)) {
            made_.push_back(folder);
            changed_folders_.insert(resolved(folder).parent_path());
        }
        if (reason) cannot_write(path, reason.value());
    }
}

/// The lock tells a running program's marker from a killed one's.
void OutputFiles::lock_marker(const fs::path& path) {
    const fs::path name = marker_of(path);
    const bool is_new = !is_present(name);
    FileDescriptor marker;
    // Another run may finish, and remove the marker, just before it is locked.
    while (!marker || !is_present(name) || identity_of(marker.get()) != identity_of(name)) {
        const int number = open(name.c_str(), O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
        if (number < 0) cannot_write(path, errno);
        marker = FileDescriptor(number);
        if (!is_new) inputs_.refuse_open(number, name);
        if (flock(number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            throw Error(path.string() + " is being written by another run");
    }
    locked_markers_.push_back(std::make_shared<FileDescriptor>(std::move(marker)));
    if (is_new) made_.push_back(name);
}

void OutputFiles::begin(std::stop_token stop) {
    stop_ = std::move(stop);
    if (!locked_markers_.empty()) return;
    std::unique_lock lock(folders_mutex);
    for (const Claim& claim : claims_) {
        make_folders_for(claim.path);
        lock_marker(claim.path);
        changed_folders_.insert(resolved(claim.path.parent_path()));
    }
    lock.unlock();
    // Or a power cut could leave part of an output without its marker.
    for (const fs::path& folder : changed_folders_) sync_to_disk(folder);
}

RecordFile OutputFiles::create(const fs::path& path) {
    if (path == "-") return RecordFile::standard_output(stop_);
    if (FileDescriptor fresh(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)); fresh) {
        if (removable_) made_.push_back(path);
        return {std::move(fresh), path};
    }
    if (errno != EEXIST) cannot_write(path, errno);
    inputs_.refuse(path);
    make_way(path);
    if (!overwrite_ && !carrying_on_ && !is_stream(path)) refuse_existing(path);

    RecordFile file = RecordFile::open(path, stop_);
    inputs_.refuse_open(file.descriptor(), path);
    if (is_stream(path)) return file;
    // What is replaced cannot be brought back, and must not pass for complete.
    for (const Claim& claim : claims_) std::erase(made_, marker_of(claim.path));
    if (ftruncate(file.descriptor(), 0) != 0) cannot_write(path, errno);
    return file;
}

RecordFile OutputFiles::extend(const fs::path& path) {
    if (!continues(path) || path == "-" || !is_present(path) || is_stream(path)) return create(path);
    RecordFile file = RecordFile::open(path);
    inputs_.refuse_open(file.descriptor(), path);
    if (lseek(file.descriptor(), 0, SEEK_END) < 0) cannot_write(path, errno);
    return file;
}

RecordFile OutputFiles::create_next(const fs::path& sequence) {
    const auto claim = std::ranges::find(claims_, sequence, &Claim::path);
    if (claim == claims_.end()) return create(sequence);  // A stream has no claim.
    RecordFile file = create(claim->pattern.value().file(claim->members + 1));
    ++claim->members;
    return file;
}

std::vector<fs::path> OutputFiles::left_over(const fs::path& sequence) const {
    std::vector<fs::path> files;
    const auto claim = std::ranges::find(claims_, sequence, &Claim::path);
    if (claim == claims_.end() || claim->members == 0 || carrying_on_) return files;
    for (const int64_t number : sequences_->existing(claim->pattern.value()))
        if (number < 1 || number > claim->members) files.push_back(claim->pattern->file(number));
    return files;
}

void OutputFiles::mark_complete() {
    if (locked_markers_.empty()) return;
    // Syncing each picture of a sequence as it is written would make the writer wait for the disk.
    for (const Claim& claim : claims_) {
        for (int64_t number = claim.earlier_members + 1; number <= claim.members; ++number)
            sync_to_disk(claim.pattern->file(number));
        if (!claim.pattern) sync_to_disk(claim.path);
        changed_folders_.insert(resolved(claim.path).parent_path());
    }
    for (const fs::path& folder : changed_folders_) sync_to_disk(folder);
    for (const Claim& claim : claims_) fs::remove(marker_of(claim.path));
    locked_markers_.clear();
}

void OutputFiles::remove_all() noexcept {
    const std::lock_guard lock(folders_mutex);
    std::error_code ignored;
    for (const fs::path& path : std::views::reverse(made_)) fs::remove(path, ignored);
}

void OutputFiles::keep() {
    removable_ = false;
    made_.clear();
}

}  // namespace framelane
