// The few letters that captions are made of, so that drawing them needs no font file.
#pragma once

#include <array>
#include <string_view>

namespace framelane::caption_font {

constexpr int width = 5, height = 7, advance = width + 1;

constexpr std::string_view letters = "0123456789#.-abcdefghijklmnopqrstuvwxyz";
constexpr int letters_per_row = 13;
// clang-format off
constexpr std::array<std::string_view, 3 * size_t{height}> drawing{
    " ###    #    ###  ####     #  #####  ###  #####  ###   ###   # #              ",
    "#   #  ##   #   #     #   ##  #     #         # #   # #   #  # #              ",
    "#   #   #       #     #  # #  ####  #        #  #   # #   # #####             ",
    "#   #   #     ##   ###  #  #      # ####    #    ###   ####  # #         ###  ",
    "#   #   #    #        # #####     # #   #   #   #   #     # #####             ",
    "#   #   #   #         #    #      # #   #  #    #   #     #  # #   ##         ",
    " ###   ###  ##### ####     #  ####   ###   #     ###   ###   # #   ##         ",

    " ###  ####   #### ####  ##### #####  #### #   #  ###      # #   # #     #   # ",
    "#   # #   # #     #   # #     #     #     #   #   #       # #  #  #     ## ## ",
    "#   # #   # #     #   # #     #     #     #   #   #       # # #   #     # # # ",
    "##### ####  #     #   # ####  ####  #  ## #####   #       # ##    #     #   # ",
    "#   # #   # #     #   # #     #     #   # #   #   #       # # #   #     #   # ",
    "#   # #   # #     #   # #     #     #   # #   #   #   #   # #  #  #     #   # ",
    "#   # ####   #### ####  ##### #      ###  #   #  ###   ###  #   # ##### #   # ",

    "#   #  ###  ####   ###  ####   #### ##### #   # #   # #   # #   # #   # ##### ",
    "##  # #   # #   # #   # #   # #       #   #   # #   # #   # #   # #   #     # ",
    "# # # #   # #   # #   # #   # #       #   #   # #   # #   #  # #   # #     #  ",
    "#  ## #   # ####  #   # ####   ###    #   #   # #   # # # #   #     #     #   ",
    "#   # #   # #     # # # # #       #   #   #   #  # #  # # #  # #    #    #    ",
    "#   # #   # #     #  #  #  #      #   #   #   #  # #  ## ## #   #   #   #     ",
    "#   #  ###  #      ## # #   # ####    #    ###    #   #   # #   #   #   ##### "};
// clang-format on

/// One row of a letter, with a '#' for each dot. Any other letter is blank.
constexpr std::string_view dots(char letter, int row) {
    const size_t index = letters.find(letter);
    if (index == std::string_view::npos) return {};
    return drawing.at(index / letters_per_row * height + row)
        .substr(index % letters_per_row * advance, width);
}

}  // namespace framelane::caption_font
