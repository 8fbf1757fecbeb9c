#pragma once

#include <cstdint>

namespace framelane {

/// Which of the stored rows were filmed first.
enum class FieldOrder : uint8_t { progressive, top_first, bottom_first };

inline FieldOrder reversed(FieldOrder order) {
    if (order == FieldOrder::progressive) return order;
    return order == FieldOrder::top_first ? FieldOrder::bottom_first : FieldOrder::top_first;
}

/// What a reader gives a frame for: each coded frame, each field, or each frame of the film behind a 3:2
/// pulldown.
enum class FieldRate : uint8_t { frame, field, film };

/// What a chain asks of the reader, since frames are numbered before the chain sees them.
struct Deinterlacing {
    FieldRate rate = FieldRate::frame;
    /// For finding a film's frames. Where it is progressive, the video's own marks count.
    FieldOrder order = FieldOrder::progressive;

    bool operator==(const Deinterlacing&) const = default;
};

}  // namespace framelane
