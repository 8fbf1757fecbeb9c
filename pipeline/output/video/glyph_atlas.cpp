#include "pipeline/output/video/glyph_atlas.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

extern "C" {
#include <libavutil/avstring.h>
}

#include "kernels/error.hpp"
#include "pipeline/base/font.hpp"

namespace framelane {
namespace {

void check_font(FT_Error error) {
    if (error != 0)
        throw Error("cannot draw with the built-in font; FreeType gives error " + std::to_string(error));
}

}  // namespace

GlyphAtlas::GlyphAtlas(int height) : height_(height), rows_(height, std::vector<uint8_t>(1)) {
    FT_Library library = nullptr;
    check_font(FT_Init_FreeType(&library));
    library_.reset(library, FT_Done_FreeType);
    check_font(FT_New_Memory_Face(library, font_file().data(), std::ssize(font_file()), 0, &face_));
    check_font(FT_Set_Pixel_Sizes(face_, 0, height * 4 / 5));
}

const GlyphAtlas::Glyph& GlyphAtlas::glyph_for(int32_t code_point) {
    if (const auto known = glyphs_.find(code_point); known != glyphs_.end()) return known->second;
    check_font(FT_Load_Char(face_, code_point, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT));
    const FT_GlyphSlotRec& rendered = *face_->glyph;
    const FT_Bitmap& bitmap = rendered.bitmap;
    const Glyph glyph{static_cast<int>(rows_.front().size()), static_cast<int>(bitmap.width),
                      rendered.bitmap_left, static_cast<int>((rendered.advance.x + 32) / 64)};
    const int baseline = height_ * 4 / 5;
    for (int y = 0; y < height_; ++y) {
        rows_[y].resize(glyph.column + glyph.width);
        if (const int row = y - baseline + rendered.bitmap_top;
            row >= 0 && row < static_cast<int>(bitmap.rows))
            std::copy_n(bitmap.buffer + ptrdiff_t{row} * bitmap.pitch, glyph.width, &rows_[y][glyph.column]);
    }
    return glyphs_[code_point] = glyph;
}

GlyphAtlas::Line GlyphAtlas::set(std::string_view text) {
    constexpr int32_t replacement_character = 0xfffd;
    const int margin = height_ / 5;
    Line line{.width = margin};
    const auto* next = reinterpret_cast<const uint8_t*>(text.data());
    for (const uint8_t* end = next + text.size(); next < end;) {
        int32_t code_point = 0;
        if (av_utf8_decode(&code_point, &next, end, 0) < 0) code_point = replacement_character;
        const Glyph& glyph = glyph_for(code_point);
        line.glyphs.push_back({glyph.column, line.width + glyph.bearing, glyph.width});
        line.width += glyph.advance;
    }
    line.width += margin;
    return line;
}

const Picture& GlyphAtlas::picture(Backend& backend) {
    const Size size{static_cast<int>(rows_.front().size()), height_};
    if (uploaded_.size == size) return uploaded_;
    std::vector<uint8_t> whole;
    for (const std::vector<uint8_t>& row : rows_) whole.insert(whole.end(), row.begin(), row.end());
    uploaded_ = backend.image(size);
    backend.copy(ConstPixels{whole.data(), size, size.width}, uploaded_);
    return uploaded_;
}

}  // namespace framelane
