#pragma once

namespace framelane {

/// What a stage asks of the engine, with its parameters as they are set. The less it needs, the sooner a
/// frame passes it, and a stage that needs only pixels may run on many frames side by side.
struct Needs {
    /// It sees every frame in order, with its number and time, and may remember something of earlier ones.
    bool order = false;
    /// It reads or edits what earlier stages found, so it waits until their work on the host is done.
    bool results = false;
    /// How many later frames it sees, with their results. Its own results come that much later.
    int frames_ahead = 0;
    /// It reads or replaces the picture. If no stage or output does, frames wait without their pixels.
    bool pixels = true;
    /// How many more frames should be under way, because it works on several at once beside the queue.
    int frames_aside = 0;
    /// How many earlier frames it has to preroll, if it needs pixels, to remember their boxes after a seek.
    int frames_behind = 0;
    /// How many earlier pictures its own depends on. After a seek, the viewer runs it on those first.
    int pictures_behind = 0;
    /// Its `measure` sees every frame in order too, and has a memory of its own.
    bool measures_in_order = false;
    /// It does without `frames_ahead` on a live input, unless a later stage redacts.
    bool low_latency = false;
    /// No result depends on what it does with pixels. If nothing reads the picture after it, a frame may
    /// come without them.
    bool only_paints = false;

    bool waits_for_results() const { return results || frames_ahead > 0; }
    bool takes_frames_in_any_order() const { return !order && !waits_for_results(); }
};

}  // namespace framelane
