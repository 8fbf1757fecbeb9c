#include "pipeline/base/text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iconv.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/error.hpp"
#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/base/pipe_wait.hpp"

namespace framelane {
namespace {

/// Windows' editors and shells save as UTF-16 when asked for "Unicode".
std::string from_utf16(std::string_view bytes, const std::filesystem::path& path) {
    std::string text(2 * bytes.size(), '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    size_t in_left = bytes.size(), out_left = text.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const size_t status = iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    if (status != 0) throw Error(fmt::format("{}: not valid UTF-16; save it as UTF-8", path.string()));
    text.resize(text.size() - out_left);
    return text;
}

[[noreturn]] void refuse_size(const std::filesystem::path& path, size_t max_bytes) {
    const bool is_small = max_bytes < (1 << 20);
    throw Error(fmt::format("{}: larger than the limit of {} {}", path.string(),
                            max_bytes >> (is_small ? 10 : 20), is_small ? "kB" : "MB"));
}

/// The file may be a pipe, whose writer takes its time.
std::string read_bytes(const std::filesystem::path& path, size_t max_bytes) {
    const auto failure = [&] { return Error(fmt::format("{}: {}", path.string(), std::strerror(errno))); };
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file) throw failure();
    check_file_size(path, max_bytes);
    std::string bytes;
    for (std::array<char, 65536> chunk{}; bytes.size() <= max_bytes;) {
        PipeWait().until_ready(file.get(), POLLIN);
        const ssize_t count = read(file.get(), chunk.data(), chunk.size());
        if (count == 0) return bytes;
        if (count > 0)
            bytes.append(chunk.data(), count);
        else if (errno != EAGAIN && errno != EINTR)
            throw failure();
    }
    refuse_size(path, max_bytes);
}

/// A number, times the factor of the unit behind it.
std::optional<double> parse_with_unit(std::string_view text,
                                      std::initializer_list<std::pair<std::string_view, double>> units) {
    const std::string typed = lowercase(trimmed(text));
    for (const auto& [unit, factor] : units)
        if (typed.ends_with(unit))
            if (const auto number = parse_number(typed.substr(0, typed.size() - unit.size())))
                return *number * factor;
    return std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

std::string plain_name(std::string_view text) {
    std::string plain;
    for (const unsigned char byte : text) {
        if (byte >= 128)
            plain += fmt::format("{:02x}", byte);
        else
            plain += std::isalnum(byte) != 0 || byte == '-' ? static_cast<char>(byte) : '_';
    }
    return plain;
}

std::optional<double> parse_number(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value))
        return std::nullopt;
    return value;
}

double number_between(std::string_view name, std::string_view text, double low, double high, bool is_whole) {
    const std::optional<double> number = parse_number(text);
    if (!number || (is_whole && *number != std::floor(*number)))
        throw UsageError(fmt::format("{} must be a {}number, got '{}'", name, number ? "whole " : "", text));
    if (*number < low || *number > high)
        throw UsageError(fmt::format("{} must be between {} and {}, got {}", name, low, high, trimmed(text)));
    return *number;
}

double parse_time(std::string_view text) {
    double seconds = 0;
    std::string_view rest = text;
    for (int field = 0; field < 3; ++field) {
        const size_t colon = rest.find(':');
        const bool last = colon == std::string_view::npos;
        const auto value = parse_number(rest.substr(0, colon));
        if (!value || std::signbit(*value) || *value > 1e9 || (field > 0 && *value >= 60) ||
            (!last && *value != std::floor(*value)))
            break;
        seconds = 60 * seconds + *value;
        if (last) return seconds;
        rest.remove_prefix(colon + 1);
    }
    throw UsageError(
        fmt::format("'{}' is not a time; write seconds or [HH:]MM:SS[.f], such as 90 or 1:30", text));
}

double parse_duration(std::string_view text) {
    constexpr double day = 86400;
    const std::optional<double> seconds =
        text.find(':') != std::string_view::npos
            ? parse_time(text)
            : parse_with_unit(text, {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", day}});
    if (!seconds || *seconds < 1 || *seconds > 366 * day)
        throw UsageError(
            fmt::format("'{}' is not a length of time from 1s to 366d, such as 30s, 15m or 1h", text));
    return *seconds;
}

int64_t parse_bit_rate(std::string_view text) {
    const std::optional<double> rate = parse_with_unit(text, {{"", 1}, {"k", 1e3}, {"m", 1e6}});
    if (!rate || *rate < 1e4 || *rate > 1e9)
        throw UsageError(fmt::format("'{}' is not a bit rate from 10k to 1000M, such as 800k or 4M", text));
    return std::llround(*rate);
}

int64_t parse_byte_size(std::string_view text) {
    const std::optional<double> bytes = parse_with_unit(text, {{"b", 1},
                                                               {"k", 1e3},
                                                               {"kb", 1e3},
                                                               {"kib", 0x1p10},
                                                               {"m", 1e6},
                                                               {"mb", 1e6},
                                                               {"mib", 0x1p20},
                                                               {"g", 1e9},
                                                               {"gb", 1e9},
                                                               {"gib", 0x1p30},
                                                               {"t", 1e12},
                                                               {"tb", 1e12},
                                                               {"tib", 0x1p40}});
    if (!bytes || *bytes < 1e3 || *bytes > 1e15)
        throw UsageError(
            fmt::format("'{}' is not a size from 1k to 1000T with its unit, such as 800M or 500G", text));
    return std::llround(*bytes);
}

std::string clock_text(double seconds, int places) {
    const int64_t unit = std::llround(std::pow(10, places)),
                  ticks = std::llround(seconds * static_cast<double>(unit));
    const int64_t whole = ticks / unit;
    std::string text = whole < 3600
                           ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                           : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
    return places > 0 ? fmt::format("{}.{:0{}}", text, ticks % unit, places) : text;
}

size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); ++j)
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
    return row.back();
}

std::string_view nearest(std::string_view typed, std::span<const std::string_view> choices) {
    const std::string lower = lowercase(typed.substr(0, 64));
    // An abbreviation is many edits from its word, and still the likeliest meaning.
    return *std::ranges::min_element(choices, {}, [&](std::string_view choice) {
        return lower.size() >= 3 && choice.starts_with(lower) ? 0 : edit_distance(lower, choice);
    });
}

std::string unknown_name(std::string_view what, std::string_view typed,
                         std::span<const std::string_view> choices) {
    std::string message = fmt::format("unknown {} '{}'", what, typed);
    if (choices.empty()) return message + "; there are none";
    message += fmt::format("; did you mean '{}'?", nearest(typed, choices));
    if (choices.size() > 1 && choices.size() <= 12)
        message += fmt::format(" Choices: {}", fmt::join(choices, ", "));
    return message;
}

void check_file_size(const std::filesystem::path& path, size_t max_bytes) {
    std::error_code has_no_size;
    if (file_size(path, has_no_size) > max_bytes && !has_no_size) refuse_size(path, max_bytes);
}

std::string read_text_file(const std::filesystem::path& path, size_t max_bytes) {
    std::string text = read_bytes(path, max_bytes);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return from_utf16(text, path);
    return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

}  // namespace framelane
