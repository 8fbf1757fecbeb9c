#include "pipeline/libav/digest.hpp"

#include <array>
#include <fstream>

#include "pipeline/libav/libav.hpp"

extern "C" {
#include <libavutil/hash.h>
}

namespace framelane {

Digest::Digest() : hash_(nullptr, [](AVHashContext* hash) { av_hash_freep(&hash); }) {
    AVHashContext* hash = nullptr;
    check(av_hash_alloc(&hash, "murmur3"), "cannot compute a hash");
    hash_.reset(hash);
    av_hash_init(hash);
}

Digest& Digest::add(std::string_view text) {
    // The length keeps "ab", "c" apart from "a", "bc".
    const std::string length = std::to_string(text.size()) + ':';
    for (const std::string_view part : {std::string_view(length), text})
        av_hash_update(hash_.get(), reinterpret_cast<const uint8_t*>(part.data()), part.size());
    return *this;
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
    AVHashContext* hash = nullptr;
    check(av_hash_alloc(&hash, "sha256"), "cannot compute a hash");
    av_hash_init(hash);
    av_hash_update(hash, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    std::array<char, 2 * AV_HASH_MAX_SIZE + 1> digits{};
    av_hash_final_hex(hash, reinterpret_cast<uint8_t*>(digits.data()), digits.size());
    av_hash_freep(&hash);
    return digits.data();
}

}  // namespace framelane
