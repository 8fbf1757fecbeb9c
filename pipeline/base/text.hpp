// Reading what users type, and saying what was wrong with it.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace framelane {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);

/// With only letters, digits, '_' and '-' of ASCII. Other signs become '_', and other bytes their hex digits,
/// so that names in other scripts stay apart.
std::string plain_name(std::string_view text);

/// The whole text as a finite number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// The same, within limits. Throws `UsageError` that begins with `name`.
double number_between(std::string_view name, std::string_view text, double low, double high,
                      bool is_whole = false);

/// Seconds or `[HH:]MM:SS[.f]`. Throws `UsageError`.
double parse_time(std::string_view text);

/// Such as 30s, 15m, 1.5h, 1d, or a time as above, in seconds. Throws `UsageError` unless it is from a second
/// to a year.
double parse_duration(std::string_view text);

/// Such as 800k, 4M or 2500000, in bits a second. Throws `UsageError`.
int64_t parse_bit_rate(std::string_view text);

/// Such as 500G or 2TiB, always with a unit. Throws `UsageError`.
int64_t parse_byte_size(std::string_view text);

/// `M:SS` or `H:MM:SS`, with `places` decimals.
std::string clock_text(double seconds, int places = 0);

/// How many letters have to be added, dropped or changed.
size_t edit_distance(std::string_view a, std::string_view b);

/// The choice that `typed` is the fewest edits from. There is at least one.
std::string_view nearest(std::string_view typed, std::span<const std::string_view> choices);

/// "unknown stage 'gausian'; did you mean 'gaussian'?", followed by all choices if they are few.
std::string unknown_name(std::string_view what, std::string_view typed,
                         std::span<const std::string_view> choices);

/// Throws `Error`, naming the file, if its size is known and more than `max_bytes`.
void check_file_size(const std::filesystem::path& path, size_t max_bytes);

/// A text file as UTF-8 without a byte order mark. Throws `Error`, naming the file, if it cannot be read or
/// is larger than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, size_t max_bytes);

}  // namespace framelane
