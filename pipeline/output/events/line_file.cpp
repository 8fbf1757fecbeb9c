#include "pipeline/output/events/line_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/csv.hpp"

namespace framelane {
namespace {

constexpr int64_t look_back = 1 << 20;
constexpr size_t most_waiting_bytes = 32 << 20;

std::string_view bare_line(std::string_view line) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    return line.substr(0, line.find_first_of(std::string_view("\r\n\0", 3)));
}

bool is_whole_line(std::string_view line, std::string_view header) {
    if (header.empty()) {
        const auto event = nlohmann::json::parse(line, nullptr, false);
        return event.contains("type") && event.contains("version");
    }
    // Columns after the version may be empty.
    const CsvRow fields = split_fields(line, ','), columns = split_fields(bare_line(header), ',');
    return fields.size() == columns.size() && (!fields.back().empty() || columns.back() != "version");
}

/// A kill may have come within the very first line.
bool begins_rightly(std::string_view text, std::string_view header_line) {
    const std::string_view first = bare_line(text), header = bare_line(header_line);
    if (header.empty() ? is_whole_line(first, header) : split_fields(first, ',') == split_fields(header, ','))
        return true;
    const std::string_view start = header.empty() ? R"({"type":)" : header;
    return text.find('\n') == std::string_view::npos && start.starts_with(first.substr(0, start.size()));
}

}  // namespace

std::vector<std::string_view> whole_lines_in(std::string_view text) {
    std::vector<std::string_view> lines;
    for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        lines.push_back(text.substr(0, end + 1));
        text.remove_prefix(end + 1);
    }
    return lines;
}

LineFile::LineFile(const std::filesystem::path& path, OutputFiles& files)
    : path_(path), file_(files.extend(path)), is_plain_(path != "-" && !is_stream(path)) {
    if (is_plain_) size_ = lseek(file_.descriptor(), 0, SEEK_END);
}

void LineFile::begin(const Format& format) {
    if (has_begun_) return;
    header_ = format.header;
    if (size_ > 0) {
        const std::string head = read(0, std::min(size_, look_back));
        if (!begins_rightly(head, header_) && !format.other_header.empty()) header_ = format.other_header;
        if (!begins_rightly(head, header_))
            throw Error(
                fmt::format("{} does not begin as our {} do, so it cannot be added to; move it away, or add "
                            "-y to replace it",
                            path_.string(), format.what));
        const std::string tail = read(std::max<int64_t>(size_ - look_back, 0), size_);
        const std::string_view last = std::string_view(tail).substr(tail.rfind('\n') + 1);
        end_at(size_ - std::ssize(last));
        // An editor may have left out only the line's end.
        if (is_whole_line(bare_line(last), header_)) waiting_ = std::string(bare_line(last)) + "\n";
    }
    has_begun_ = true;
    write(size_ == 0 && waiting_.empty() ? header_ : "");
}

void LineFile::write(std::string_view lines) {
    if (waiting_.size() < most_waiting_bytes) waiting_ += lines;
    try {
        flush();
    } catch (const DiskFull&) {
        return;  // The next flush says so.
    }
}

void LineFile::flush() {
    if (waiting_.empty()) return;
    std::string lines = std::exchange(waiting_, {});
    try {
        file_.write(lines);
    } catch (const DiskFull&) {
        waiting_ = std::move(lines);
        if (is_plain_) end_at(size_);
        throw;
    }
    size_ += std::ssize(lines);
}

void LineFile::finish() {
    flush();
    file_.close();
}

std::string LineFile::read(int64_t from, int64_t to) const {
    std::string text(to - from, '\0');
    std::ifstream file(path_, std::ios::binary);
    if (!text.empty() && !file.seekg(from).read(text.data(), std::ssize(text)))
        throw Error("cannot read back " + path_.string());
    return text;
}

std::string LineFile::lines_from(int64_t mark) const {
    if (!is_plain_) return "";
    const int64_t from = std::max<int64_t>(std::min(mark, size_) - look_back, 0);
    const std::string text = read(from, size_);
    return from == 0 ? text : text.substr(text.find('\n') + 1);
}

void LineFile::replace(int64_t mark, const std::function<bool(std::string_view)>& is_stale,
                       std::string_view lines) {
    const std::string written = lines_from(mark), text = written + waiting_;
    const std::vector<std::string_view> old = whole_lines_in(text);
    const auto first = std::ranges::find_if(old, is_stale);
    if (first == old.end()) return write(lines);
    const int64_t from = std::min(first->data() - text.data(), std::ssize(written));
    waiting_.clear();
    for (const std::string_view line : whole_lines_in(std::string_view(text).substr(from)))
        if (!is_stale(line)) waiting_ += line;
    // The file is cut only afterwards, so that a kill in between loses no other input's lines.
    size_ -= std::ssize(written) - from;
    lseek(file_.descriptor(), size_, SEEK_SET);
    write(lines);
    end_at(size_);
}

void LineFile::end_at(int64_t size) {
    if (ftruncate(file_.descriptor(), size) != 0) cannot_write(path_, errno);
    size_ = lseek(file_.descriptor(), size, SEEK_SET);
}

}  // namespace framelane
