#include "pipeline/inference/graph/wire.hpp"

#include "kernels/error.hpp"

namespace framelane::inference::wire {
namespace {

std::string varint_bytes(uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
}

std::string key_bytes(uint64_t number, Type type) {
    return varint_bytes(number << 3 | static_cast<uint64_t>(type));
}

}  // namespace

void refuse_bytes() {
    throw Error("it is no ONNX file, or not a whole one");
}

uint64_t take_varint(std::string_view& bytes) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        value |= uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return value;
    }
    refuse_bytes();
}

Field take_field(std::string_view& message) {
    const std::string_view start = message;
    const uint64_t key = take_varint(message);
    const auto type = static_cast<Type>(key & 7);
    uint64_t size = 0;
    switch (type) {
        case Type::varint: {
            std::string_view rest = message;
            take_varint(rest);
            size = message.size() - rest.size();
            break;
        }
        case Type::fixed64: size = 8; break;
        case Type::delimited: size = take_varint(message); break;
        case Type::fixed32: size = 4; break;
        default: refuse_bytes();
    }
    if (size > message.size()) refuse_bytes();
    const std::string_view content = message.substr(0, size);
    message.remove_prefix(size);
    return {key >> 3, type, start.substr(0, start.size() - message.size()), content};
}

std::string_view content_of(std::string_view message, uint64_t number) {
    std::string_view content;
    for_each_field(message, [&](const Field& field) {
        if (field.number == number) content = field.content;
    });
    return content;
}

int64_t integer_in(std::string_view content) {
    return content.empty() ? 0 : static_cast<int64_t>(take_varint(content));
}

std::string integer_field(uint64_t number, int64_t value) {
    return key_bytes(number, Type::varint) + varint_bytes(value);
}

std::string delimited_field(uint64_t number, std::string_view content) {
    return key_bytes(number, Type::delimited).append(varint_bytes(content.size())).append(content);
}

}  // namespace framelane::inference::wire
