// Writing the boxes of MP4 and HEIF files.
#pragma once

#include <cstdint>
#include <string>

namespace framelane::test {

inline std::string big_endian(uint64_t value, int bytes = 4) {
    std::string text;
    while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
    return text;
}

inline std::string iso_box(const std::string& name, const std::string& body) {
    return big_endian(8 + body.size()) + name + body;
}

}  // namespace framelane::test
