#include <numbers>

#include "kernels/block_motion.hpp"
#include "pipeline/stages/define.hpp"
#include "pipeline/stages/picture/turning.hpp"
#include "pipeline/tracking/camera_move.hpp"

namespace framelane::stages {

struct Stabilize {
    static constexpr StageInfo info{
        .name = "stabilize",
        .group = "Video",
        .help = "Steadies a shaking camera. It follows pans, and starts afresh at a cut.",
        .reports = "`x`, `y` and `angle`, by which it moves the picture, in its pixels and in degrees",
        .synonyms = "stabilise shake deshake steady vidstab"};

    int smooth = 15;
    double zoom = 1.08;

    static void declare(Params<Stabilize>& params) {
        params.add(&Stabilize::smooth,
                   {.name = "smooth",
                    .help = "How far the camera's path is averaged, each way. A live input is not held up: "
                            "it gets twice "
                            "as many earlier frames instead, unless a later stage redacts.",
                    .unit = "frames",
                    .limits = {1, 120},
                    .slider = {1, 60}});
        params.add(&Stabilize::zoom,
                   {.name = "zoom",
                    .help = "Enlarges the picture to hide its moving edges. Where that is not enough, "
                            "the outermost pixels repeat.",
                    .limits = {1, 2},
                    .slider = {1, 1.3}});
    }

    Needs needs() const {
        return {.order = true,
                .results = true,
                .frames_ahead = smooth,
                .pictures_behind = smooth + tracking::remembered_votes,
                .measures_in_order = true,
                .low_latency = true};
    }

    static void measure(MeasureStep& step) {
        // More pixels and more blocks than these take longer, and find the same.
        constexpr int longest_side = 1024, enough_blocks = 600;
        Backend& backend = step.backend();
        Picture gray = step.luma();
        double scale = 1;
        for (; std::max(gray.size.width, gray.size.height) > longest_side; scale *= 2)
            gray = halved(backend, gray);
        const MatchPyramid now = make_match_pyramid(backend, gray);
        const auto* before = step.state<MatchPyramid>();
        step.set_state(now);
        if (now.empty() || before == nullptr || before->empty() || before->front().size != gray.size)
            return step.then([](HostStep& done) { done.attach(Vote{}); });

        const int spacing =
            gray.size.area() > int64_t{enough_blocks} * match_side * match_side ? 24 : match_side;
        const BlockMotion motion = find_block_motion(backend, *before, std::array{&now},
                                                     {.spacing = spacing, .memory = Memory::host});
        step.then([motion, scale, size = gray.size](HostStep& done) {
            done.attach(Vote{std::make_shared<const tracking::BlockVote>(motion.field, size), scale});
        });
    }

    void run(Step& step) const {
        const size_t behind = 2 * smooth - step.frames_expected();
        Stretch stretch = moved_on(step, std::max<size_t>(behind, tracking::remembered_votes));
        size_t first = stretch.now + 1;
        while (first > 0 && stretch.now + 1 - first < behind && stretch.frames[first - 1].move) --first;
        std::vector<tracking::RigidMove> moves;
        for (size_t i = first; i < stretch.frames.size() && stretch.frames[i].move; ++i)
            moves.push_back(stretch.frames[i].move.value());
        const size_t now = stretch.now + 1 - first;
        step.set_state(std::move(stretch));

        const Size size = step.size();
        const tracking::RigidMove steadying = tracking::steadying_move(moves, now);
        const double x = limited(steadying.shift.real(), size.width),
                     y = limited(steadying.shift.imag(), size.height);
        const double turn = limited(steadying.turn, 1);
        const Mapping enlarged = Mapping::of_turned(size, 0, zoom);
        Mapping to_old =
            Mapping::of_turned(size, turn).through({.offset_x = -x, .offset_y = -y}).through(enlarged);
        to_old.steady = std::make_shared<Mapping>(enlarged);
        warp(step, to_old, Surround::nearest);
        step.report("x", x);
        step.report("y", y);
        step.report("angle", turn * 180 / std::numbers::pi);
    }

private:
    struct Vote {
        std::shared_ptr<const tracking::BlockVote> blocks;  ///< Null without an earlier frame like this one.
        double scale = 1;  ///< Of the picture against the one that was matched.
    };
    struct Seen {
        Vote vote;
        /// From the frame before. It is empty at a cut, and where there is nothing to go by.
        std::optional<tracking::RigidMove> move;
    };
    struct Stretch {
        std::vector<Seen> frames;
        size_t now = 0;
    };

    /// The frames around this one. Those that the last stretch had keep their moves.
    static Stretch moved_on(const Step& step, size_t behind) {
        Stretch stretch;
        auto& frames = stretch.frames;
        if (const auto* last = step.state<Stretch>()) {
            stretch.now = std::min(last->now + 1, behind);
            frames.assign(last->frames.begin() + static_cast<ptrdiff_t>(last->now + 1 - stretch.now),
                          last->frames.end());
        }
        for (int distance = 0; distance <= step.frames_ahead(); ++distance) {
            const Vote& vote = *step.ahead(distance).attachments.find<Vote>();
            const size_t place = stretch.now + distance;
            if (place < frames.size() && frames[place].vote.blocks == vote.blocks) continue;
            frames.resize(place);
            frames.push_back({vote});
            frames.back().move = last_move_of(frames);
        }
        frames.resize(stretch.now + 1 + step.frames_ahead());
        return stretch;
    }

    static std::optional<tracking::RigidMove> last_move_of(std::span<const Seen> frames) {
        const Vote& own = frames.back().vote;
        if (!own.blocks) return std::nullopt;
        std::vector<const tracking::BlockVote*> recent;
        for (const Seen& seen : frames.last(std::min<size_t>(frames.size(), tracking::remembered_votes)))
            recent.push_back(seen.vote.blocks.get());
        std::optional<tracking::RigidMove> move = tracking::camera_move(recent);
        if (move) move->shift *= own.scale;
        return move;
    }

    /// Where a quick pan starts or stops, the picture gives way gently before much of it is lost.
    double limited(double correction, double length) const {
        const double free = (0.03 + (1 - 1 / zoom) / 2) * length, give = 0.02 * length;
        const double excess = std::abs(correction) - free;
        return excess <= 0 ? correction : std::copysign(free + give * std::tanh(excess / give), correction);
    }
};

template const StageType& type_of<Stabilize>();

}  // namespace framelane::stages
