// What a kernel's file says of itself, as far as that can be read without a compiler.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace framelane::code {

struct DeclaredParam {
    std::string name, help;
    double initial = 0, least = 0, most = 0;
};

struct Declarations {
    std::vector<DeclaredParam> params;
    bool has_pixel = false, has_measure = false;
    /// Whether it names these outside its comments.
    bool reads_source = false, reads_previous = false, reads_time = false;
};

/// Throws `Error` that names the file and the line.
Declarations read_declarations(std::string_view text, const std::string& file_name);

}  // namespace framelane::code
