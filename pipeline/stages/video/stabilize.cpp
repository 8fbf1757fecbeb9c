#include <numbers>

#include "kernels/block_motion.hpp"
#include "pipeline/stages/define.hpp"
#include "pipeline/stages/picture/turning.hpp"
#include "pipeline/tracking/shake.hpp"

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
                .pictures_behind = smooth,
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
            return step.then([](HostStep& done) { done.attach(Move{}); });

        const int spacing =
            gray.size.area() > int64_t{enough_blocks} * match_side * match_side ? 24 : match_side;
        const BlockMotion motion = find_block_motion(backend, *before, std::array{&now},
                                                     {.spacing = spacing, .memory = Memory::host});
        step.then([motion, scale, size = gray.size](HostStep& done) {
            Move move = tracking::fit_rigid_move(motion.field, size);
            if (move) move->shift *= scale;
            done.attach(move);
        });
    }

    void run(Step& step) const {
        const auto move_to = [&](int distance) { return *step.ahead(distance).attachments.find<Move>(); };
        Moves moves;
        if (const Move move = move_to(0)) {
            if (step.state<Moves>() != nullptr) moves = *step.state<Moves>();
            moves.push_back(*move);
        }
        const ptrdiff_t surplus = std::ssize(moves) - (2 * smooth - step.frames_expected());
        if (surplus > 0) moves.erase(moves.begin(), moves.begin() + surplus);
        step.set_state(moves);
        const size_t now = moves.size();
        for (int distance = 1; distance <= step.frames_ahead() && move_to(distance); ++distance)
            moves.push_back(move_to(distance).value());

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
    /// From the frame before. It is empty at a cut, and where there is nothing to go by.
    using Move = std::optional<tracking::RigidMove>;
    using Moves = std::vector<tracking::RigidMove>;

    /// Where a quick pan starts or stops, the picture gives way gently before much of it is lost.
    double limited(double correction, double length) const {
        const double free = (0.03 + (1 - 1 / zoom) / 2) * length, give = 0.02 * length;
        const double excess = std::abs(correction) - free;
        return excess <= 0 ? correction : std::copysign(free + give * std::tanh(excess / give), correction);
    }
};

template const StageType& type_of<Stabilize>();

}  // namespace framelane::stages
