#include "pipeline/base/font.hpp"

// C++20 has no #embed, so the assembler includes the file.
asm(".pushsection .rodata\n"
    "framelane_font_begin:\n"
    ".incbin \"" FRAMELANE_FONT
    "\"\n"
    "framelane_font_end:\n"
    ".popsection\n");

extern "C" {
[[gnu::visibility("hidden")]] extern const uint8_t framelane_font_begin[], framelane_font_end[];
}

namespace framelane {

std::span<const uint8_t> font_file() {
    return {framelane_font_begin, framelane_font_end};
}

}  // namespace framelane
