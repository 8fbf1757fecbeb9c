#include "pipeline/libav/digest.hpp"

#include <array>
#include <fstream>

#include "pipeline/libav/libav.hpp"

extern "C" {
#include <libavutil/hash.h>
}

namespace framelane {

Digest::Digest(const char* algorithm) : hash_(nullptr, [](AVHashContext* hash) { av_hash_freep(&hash); }) {
    AVHashContext* hash = nullptr;
    check(av_hash_alloc(&hash, algorithm), "cannot compute a hash");
    hash_.reset(hash);
    av_hash_init(hash);
}

Digest& Digest::add_bytes(std::string_view bytes) {
    av_hash_update(hash_.get(), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    return *this;
}

Digest& Digest::add(std::string_view text) {
    // The length keeps "ab", "c" apart from "a", "bc".
    return add_bytes(std::to_string(text.size()) + ':').add_bytes(text);
}

Digest& Digest::add_file(const std::filesystem::path& file) {
    add_pieces(file, UINTMAX_MAX);
    return *this;
}

Digest& Digest::add_sample(const std::filesystem::path& file) {
    add_pieces(file, 1 << 20);
    return *this;
}

void Digest::add_pieces(const std::filesystem::path& file, uintmax_t whole_up_to) {
    constexpr uintmax_t piece_size = 1 << 14, sampled_pieces = 32;
    std::error_code not_regular;
    const uintmax_t size = file_size(file, not_regular);
    if (not_regular) return;
    add(std::to_string(size));

    const bool is_whole = size <= whole_up_to;
    std::ifstream stream(file, std::ios::binary);
    std::string piece(piece_size, '\0');
    for (uintmax_t i = 0; stream && (is_whole || i < sampled_pieces); ++i) {
        if (!is_whole)
            stream.seekg(static_cast<std::streamoff>((size - piece_size) * i / (sampled_pieces - 1)));
        stream.read(piece.data(), piece_size);
        add(std::string_view(piece).substr(0, stream.gcount()));
    }
}

std::string Digest::finish() {
    std::array<uint8_t, 2 * AV_HASH_MAX_SIZE + 1> text{};
    av_hash_final_hex(hash_.get(), text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
}

std::string sha256_of(std::string_view bytes) {
    return Digest("sha256").add_bytes(bytes).finish();
}

std::string sha256_of_files(const std::vector<std::filesystem::path>& files, const std::stop_token& stop) {
    Digest digest("sha256");
    std::string piece(1 << 20, '\0');
    for (const std::filesystem::path& file : files) {
        std::error_code ignored;
        if (is_directory(file, ignored)) continue;
        if (!is_regular_file(file, ignored)) return "";
        std::ifstream stream(file, std::ios::binary);
        while (stream && !stop.stop_requested())
            digest.add_bytes(
                std::string_view(piece).substr(0, stream.read(piece.data(), std::ssize(piece)).gcount()));
        if (!stream.eof()) return "";
    }
    return files.empty() ? "" : digest.finish();
}

}  // namespace framelane
