#pragma once

#include "pipeline/output/shared_outputs.hpp"

namespace framelane {

/// A file of lines, from one input or from several. It may hold an earlier run's lines already.
class LineFile final : public SharedSinkState {
public:
    /// Without a header, the lines are events in JSON.
    struct Format {
        std::string header, what;
        std::string other_header;  ///< A file that has this one goes on with it.
    };

    LineFile(const std::filesystem::path& path, OutputFiles& files);

    /// Only the first call counts. It mends a half-written last line, and throws `Error` for a file of
    /// another format.
    void begin(const Format& format);
    const std::string& header() const { return header_; }
    /// What a full disk does not take waits in memory.
    void write(std::string_view lines);
    /// Throws `DiskFull` if anything still waits.
    void flush();
    void finish() override;

    /// In bytes. It marks a place for the next two, which look from well before it, since lines may shift.
    int64_t size() const { return size_; }
    std::string lines_from(int64_t mark) const;
    /// Writes `lines` in place of the stale ones.
    void replace(int64_t mark, const std::function<bool(std::string_view)>& is_stale, std::string_view lines);

private:
    std::string read(int64_t from, int64_t to) const;
    void end_at(int64_t size);

    std::filesystem::path path_;
    RecordFile file_;
    bool is_plain_, has_begun_ = false;
    int64_t size_ = 0;
    std::string header_, waiting_;
};

/// Of text whose lines all end. Each has its line end.
std::vector<std::string_view> whole_lines_in(std::string_view text);

}  // namespace framelane
