// Making output files without losing anything of the user's.
#pragma once

#include <vector>

#include "pipeline/base/draft.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/input/input_files.hpp"

namespace framelane {

/// The file beside an output that says it is not complete.
std::filesystem::path marker_of(const std::filesystem::path& output);

/// Of an output that is a sequence: where its name has `{segment}`, or else a field such as `%06d`.
std::optional<SequencePattern> numbering_of(const std::filesystem::path& output);

/// The files that stand under an output's name: the members of a sequence, or else the one file.
std::vector<std::filesystem::path> existing_files(const std::filesystem::path& output, bool is_sequence,
                                                  SequenceIndex& sequences);

/// Gives a file, if there is one, a name with the time of its last change, and says so. Throws `Error`.
void set_aside(const std::filesystem::path& path, const Log& log);

/// The outputs of one run. Names are claimed before anything starts, and files made only once there is
/// something to write. From then until `mark_complete`, NAME.incomplete stands beside each.
class OutputFiles {
public:
    /// A batch shares `sequences`, so that each folder is listed once.
    explicit OutputFiles(bool overwrite, InputFiles inputs = InputFiles(),
                         std::shared_ptr<SequenceIndex> sequences = nullptr);

    /// Before any claim: what an earlier run has left is no obstacle, and none of it is replaced. A sequence
    /// goes on after its last number, and a file that is not extended is set aside.
    void carry_on(Log log) { carrying_on_ = std::move(log); }
    /// Whether it has found anything to carry on.
    bool has_earlier_files() const { return has_earlier_files_; }
    /// Throws `Error` if a claimed name is taken. It is for an input that turns out not to be live.
    void refuse_earlier_files() const;
    /// Whether what stands under that name is to be kept. It is from the second call on.
    bool continues(const std::filesystem::path& path) { return !begun_.insert(path).second || carrying_on_; }

    /// What no output may replace. Add to it only while nothing is being written.
    InputFiles& inputs() { return inputs_; }
    /// Throws `UsageError` if writing there, or marking it, would replace an input.
    void refuse_input(const std::filesystem::path& path, bool is_sequence) const;
    /// Throws `Error` if writing there would fail or replace something that must stay.
    void claim(const std::filesystem::path& path, bool is_sequence = false);

    /// Sets an earlier file aside if the run carries on.
    void make_way(const std::filesystem::path& path) const;
    /// Writes a claimed file in one step, which needs no marker. Throws `Error`.
    void replace(const std::filesystem::path& path, std::string_view content) const;

    /// Makes the missing folders and the markers. Throws `Error` if another run is writing the same files.
    /// After `stop`, a file that is created here no longer waits long for the reader of a pipe.
    void begin(std::stop_token stop = {});
    /// Opens a claimed name, and empties the file only once it is known to be no input. "-" is standard
    /// output.
    RecordFile create(const std::filesystem::path& path);
    /// The same, but it keeps the content if the file `continues`.
    RecordFile extend(const std::filesystem::path& path);
    /// The same for the next member of a claimed sequence, numbered from 1.
    RecordFile create_next(const std::filesystem::path& sequence);
    /// The members of a claimed sequence that were there before, and have not been replaced.
    std::vector<std::filesystem::path> left_over(const std::filesystem::path& sequence) const;

    /// Removes the markers, once the closed outputs are on the disk. Throws `Error`.
    void mark_complete();
    /// Removes what was made, after a failure at the first frame.
    void remove_all() noexcept;
    /// From now on, files stay whatever happens.
    void keep();
    bool are_kept() const { return !removable_; }

private:
    struct Claim {
        std::filesystem::path path;
        std::optional<SequencePattern> pattern;
        int64_t earlier_members = 0, members = 0;  // The highest numbers.
        std::filesystem::path earlier_file;
    };

    void check_file(const std::filesystem::path& path) const;
    void refuse_second_claim(const std::filesystem::path& path) const;
    void make_folders_for(const std::filesystem::path& path);
    void lock_marker(const std::filesystem::path& path);

    bool overwrite_, removable_ = true, has_earlier_files_ = false;
    std::optional<Log> carrying_on_;
    std::set<std::filesystem::path> begun_;
    InputFiles inputs_;
    std::shared_ptr<SequenceIndex> sequences_;
    std::stop_token stop_;
    std::vector<Claim> claims_;
    std::vector<std::filesystem::path> made_;
    std::set<std::filesystem::path> changed_folders_;
    std::vector<std::shared_ptr<FileDescriptor>> locked_markers_;
};

}  // namespace framelane
