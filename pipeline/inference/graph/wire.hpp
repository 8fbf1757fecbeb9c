// The encoding of protocol buffers. Protobuf's own runtime would tie the program to one of its versions, and
// conda-forge lacks protozero. Each function throws `Error` if the bytes are malformed.
#pragma once

#include <cstdint>
#include <string>

namespace framelane::inference::wire {

enum class Type : uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

struct Field {
    uint64_t number;
    Type type;
    /// With and without its key and length. A repeated number has the same content, packed or not.
    std::string_view whole, content;
};

[[noreturn]] void refuse_bytes();

uint64_t take_varint(std::string_view& bytes);
Field take_field(std::string_view& message);

template <class Visit>
void for_each_field(std::string_view message, Visit visit) {
    while (!message.empty()) visit(take_field(message));
}

/// That of the last field with this number, or nothing.
std::string_view content_of(std::string_view message, uint64_t number);
/// Zero for no bytes.
int64_t integer_in(std::string_view content);

std::string integer_field(uint64_t number, int64_t value);
std::string delimited_field(uint64_t number, std::string_view content);

}  // namespace framelane::inference::wire
