#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

struct AVHashContext;

namespace framelane {

/// A 128-bit hash that tells a changed file or text from an unchanged one. It is stored, so what it gives
/// for the same calls must never change. It is no defence against forgery.
class Digest {
public:
    /// Or another of libavutil's hashes.
    explicit Digest(const char* algorithm = "murmur3");

    /// Without the length that `add` puts first.
    Digest& add_bytes(std::string_view bytes);
    Digest& add(std::string_view text);
    /// The size and all of the content. Anything but a regular file adds nothing, and is not opened.
    Digest& add_file(const std::filesystem::path& file);
    /// The same for a small file. Of a large one it reads only pieces, evenly spread from end to end.
    Digest& add_sample(const std::filesystem::path& file);
    /// In hexadecimal. Nothing can be added afterwards.
    std::string finish();

private:
    void add_pieces(const std::filesystem::path& file, uintmax_t whole_up_to);

    std::unique_ptr<AVHashContext, void (*)(AVHashContext*)> hash_;
};

/// In hexadecimal.
std::string sha256_of(std::string_view bytes);
/// Of their contents, one after the other. Empty if there are none, if one is no regular file that can be
/// read, or after a stop.
std::string sha256_of_files(const std::vector<std::filesystem::path>& files, const std::stop_token& stop);

}  // namespace framelane
