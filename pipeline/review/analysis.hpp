#pragma once

#include <atomic>
#include <deque>
#include <iosfwd>
#include <mutex>

#include "pipeline/chain/chain.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/review/portrait.hpp"
#include "pipeline/review/track_index.hpp"

namespace framelane::review {

/// The enabled ones among the stages that `ChainTraits::analysed_length` counts.
Chain analysed_stages(const Chain& chain);
/// Whether a stage among those need not run again, because all that it does is in the analysis.
bool is_replayed(const StageSettings& stage);

enum class Boxes : uint8_t { all, reported };

/// The results of a chain's analysed stages for a whole input. One thread fills it while others read.
class Analysis {
public:
    enum class State : uint8_t {
        growing,
        complete,
        abandoned,  ///< No more will come, and what is there may fall short of the input's end.
    };

    State state() const { return state_; }
    /// The frames so far. Nothing before the first.
    std::optional<Span> frames() const;
    bool covers(int64_t index) const;

    // These five throw `Error` for a frame that is not covered.

    FrameFacts facts(int64_t index) const;
    AnalysedFrame frame(int64_t index, Boxes wanted = Boxes::all) const;
    /// The track has one in that frame.
    Box box_of(int64_t track, int64_t index) const;
    StageResults stage_results(int64_t index) const;
    /// They serve to go on with an analysis, so a complete one has none.
    Findings findings(int64_t index) const;

    /// The size of the first frame. It has one.
    Size first_size() const { return facts(frames().value().first).size; }
    TrackIndex track_index() const;
    Portraits portraits(int64_t track) const;
    /// What the analysed stages warned of.
    std::vector<std::string> warnings() const;
    /// Why their boxes cannot be the right ones for this input, as in `Stage::misfit`.
    std::vector<std::string> misfits() const;

    /// Frames come in order and without a gap, and each detection has a track. Throws `Error` otherwise.
    void add(const AnalysedFrame& frame, const StageResults& stage_results, const Findings& findings = {});
    void set_breaks(std::span<const Break> breaks);
    void set_portraits(int64_t track, Portraits portraits);
    /// These two keep each line once.
    void add_warning(const std::string& line);
    void add_misfit(const std::string& line);
    void end(State state);

    // docs/formats.md describes the stored form.

    void write(const std::function<void(std::string_view)>& take) const;
    /// Fills an empty analysis. Throws `Error` for anything but a whole one of a known version.
    void read(std::istream& stored);

private:
    enum class Role : uint8_t { reported, tentative, dropped, faint, found, of_other_class };

    /// Half as large as a `Detection`, since an hour has millions.
    struct PackedBox {
        Box box;
        double score;
        int32_t track;  ///< -1 for none.
        uint16_t label;
        Role role;
        uint8_t interpolated;
    };

    struct PackedFrame {
        FrameFacts facts;
        bool follows_cut = false, follows_hard_cut = false, keeps_cars = false;
        std::vector<PackedBox> boxes, findings;
        std::string stage_results;
    };

    const PackedFrame& packed(int64_t index) const;
    Detection unpack(const PackedBox& box) const;
    void pack(std::span<const Detection> detections, Role role, std::vector<PackedBox>& boxes);
    AnalysedFrame unpack(const PackedFrame& frame, Boxes wanted) const;
    uint16_t number_of(const std::string& label);
    void append(PackedFrame frame);

    mutable std::mutex mutex_;
    std::atomic<State> state_ = State::growing;
    std::deque<PackedFrame> frames_;
    std::vector<std::string> labels_, warnings_, misfits_;
    std::map<int64_t, Portraits> portraits_;
    TrackIndex track_index_;
};

}  // namespace framelane::review
