// The parts of a picture that a network looks at.
#pragma once

#include <limits>
#include <vector>

#include "pipeline/detection/neural/family.hpp"

namespace framelane::neural {

enum class Purpose : uint8_t {
    search,
    glance,       ///< It is too coarse to be believed, and only shows where to look closer.
    closer_look,  ///< It adds only what the network is firm about.
};

/// One run of the network on a part of the picture.
struct View {
    Rect region;
    Placement placement;
    /// Objects of other sizes, in pixels of the picture, are left to a view that sees them better.
    double least_side = 0, most_side = std::numeric_limits<double>::infinity();
    Purpose purpose = Purpose::search;

    /// `long_side` is as in `Family::place`.
    static View of(const Family& family, Rect region, int long_side, int turn);
    /// The same in a square input, so that regions of any shape share a batch.
    static View in_square(const Family& family, Rect region, int side, int turn);

    /// From pixels of the network's input.
    Box to_picture(const Box& box) const;
    /// Whether a box in pixels of the picture is this view's to report.
    bool owns(const Box& box, Size picture) const;
};

/// The whole picture. Unless `long_side` is set, coarser views follow for what is too large for the first.
std::vector<View> views_of_whole(const Family& family, Size picture, int long_side, int turn);

/// Of an earlier detection, unless that is too small to show anything.
std::optional<View> view_within(const Family& family, Size picture, const Box& box, int long_side, int turn);

/// `across` square tiles along the picture's long side, and as many as it takes along the other. Neighbours
/// share at least a quarter of their width.
std::vector<Rect> tiles_of(Size picture, int across);

}  // namespace framelane::neural
