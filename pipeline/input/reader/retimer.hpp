// Gives a frame for each field of a video, or for each frame of its film, numbered and timed anew.
#pragma once

#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/seek_points.hpp"

namespace framelane {

class Retimer {
public:
    virtual ~Retimer() = default;

    /// How many frames it gives for one.
    virtual double factor() const = 0;
    /// Whether its numbers follow from those of the coded frames, so that any may be skipped.
    virtual bool allows_skipping() const = 0;

    /// Takes the coded frames in order, each once `take` has none left.
    virtual void add(const SourceFrame& coded) = 0;
    /// The input has ended, so what it holds back is due.
    virtual void finish() {}
    /// Null if it needs more.
    virtual std::shared_ptr<SourceFrame> take() = 0;

    /// Drops what it holds. Returns the coded frame from which it will reach that one of its own.
    virtual SeekTarget rewind_for(SeekTarget target) = 0;
};

std::unique_ptr<Retimer> make_field_retimer();
/// `order` is as in `Deinterlacing`. Only with `will_seek` does it keep what it has found.
std::unique_ptr<Retimer> make_film_retimer(Backend& backend, double frame_rate, FieldOrder order,
                                           bool will_seek);

}  // namespace framelane
