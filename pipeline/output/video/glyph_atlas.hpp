#pragma once

#include <map>
#include <memory>

#include "kernels/algorithms.hpp"

// NOLINTBEGIN(readability-identifier-naming): FreeType sets the names.
struct FT_LibraryRec_;
struct FT_FaceRec_;
// NOLINTEND(readability-identifier-naming)

namespace framelane {

/// The glyphs of the program's font at one size, in a backend's memory. Each is rendered when first needed.
class GlyphAtlas {
public:
    struct Line {
        std::vector<PlacedGlyph> glyphs;
        int width = 0;  ///< With a margin at either end.
    };

    /// `height` is that of a line, in pixels. Throws `Error`.
    explicit GlyphAtlas(int height);

    int height() const { return height_; }
    /// `text` is UTF-8.
    Line set(std::string_view text);
    /// It holds the glyphs of every line that has been set.
    const Picture& picture(Backend& backend);

private:
    struct Glyph {
        int column, width, bearing, advance;
    };

    const Glyph& glyph_for(int32_t code_point);

    std::shared_ptr<FT_LibraryRec_> library_;
    FT_FaceRec_* face_ = nullptr;  // The library owns it.
    int height_;
    std::map<int32_t, Glyph> glyphs_;
    std::vector<std::vector<uint8_t>> rows_;
    Picture uploaded_;
};

}  // namespace framelane
