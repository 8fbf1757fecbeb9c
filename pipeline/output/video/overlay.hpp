#pragma once

#include "pipeline/frame/frame.hpp"
#include "pipeline/output/video/glyph_atlas.hpp"

namespace framelane {

/// Each track has a colour of its own.
Rgba color_of(std::optional<int64_t> track);
/// The id of a track, or else the score.
std::string caption_of(const Detection& detection);
/// With its stage's id. Empty if it has no caption.
std::string caption_of(const Outline& outline);

/// Draws outlines and detections with a backend, so that a picture need not leave the GPU for it.
class Overlay {
public:
    explicit Overlay(Backend& backend) : backend_(backend) {}

    /// Enqueues the work. `mapping` is that of `canvas`.
    void draw(const Annotations& annotations, const Mapping& mapping, ImageView<Rgba> canvas);

private:
    void draw_box(const Detection& detection);
    void draw_outline(const Outline& outline);
    void draw_line(Point from, Point to) const;
    void draw_caption(std::string_view text, Point foot, Rgba color);

    Backend& backend_;
    std::optional<GlyphAtlas> atlas_;

    // Of the picture at hand.
    ImageView<Rgba> canvas_;
    Mapping mapping_;
    int thickness_ = 0;
};

}  // namespace framelane
