// A keep never passes to another person.
#include <fmt/format.h>

#include "pipeline/review/doubts.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/misses.hpp"

namespace framelane::test {
namespace {

class Breaks : public BackendTest {
protected:
    /// The graph makes 100 frames at 25 a second, of which one box is detected in each.
    void analyse(const std::string& graph) {
        FFMPEG(folder,
               fmt::format("-y -i $SAMPLE -filter_complex \"{},format=yuv420p\" -c:v ffv1 in.mkv", graph));
        Truth found;
        for (int frame = 0; frame < 100; ++frame) found[frame] = {{{140, 60, 40, 60}, 1}};
        chain = parse_chain(fmt::format("import=file={},track=appearance=0,redact",
                                        folder.write("b.txt", detections_text(found)).string()));
        analysis = analysis_of(backend(), {.name = folder / "in.mkv"}, chain);
    }

    review::Review keeping(const std::vector<int64_t>& frames) const {
        review::Edits edits;
        for (const int64_t frame : frames) edits.keeps.push_back({frame, {160, 90}});
        return review::Review(edits, analysis);
    }

    /// The first and the last frame that a keep in that frame leaves visible.
    review::Span kept_by(int64_t frame) const {
        const review::Review review = keeping({frame});
        review::Span kept{frame, frame};
        for (int64_t index = 0; review.covers(index); ++index)
            if (std::ranges::any_of(review.frame(index).detections, &Detection::is_kept))
                kept = {std::min(kept.first, index), std::max(kept.last, index)};
        return kept;
    }

    /// Two shots of the sample, each with a person of that colour in the box.
    static std::string shots(const std::string& second_view, const std::string& second_color,
                             const std::string& bars = "") {
        const auto shot = [&](const std::string& view, const std::string& color) {
            return fmt::format(
                "[0]fps=25,trim=end=2.4,{},scale=320:180,setsar=1{},drawbox=140:60:40:60:{}:fill", view, bars,
                color);
        };
        return shot("null", "0xc89678") + "[a];" + shot(second_view, second_color) + "[b];[a][b]";
    }

    Scratch folder;
    CacheIn cache{folder};
    Chain chain;
    std::shared_ptr<review::Analysis> analysis;
};

INSTANTIATE_TEST_SUITE_P(, Breaks, testing::Values("cuda", "cpu"),
                         [](const auto& named) { return named.param; });

TEST_P(Breaks, AKeepEndsWithItsShotThoughTheNextPersonLooksTheSame) {
    for (const std::string bars : {"", ",scale=100:180,setsar=1,pad=320:180:110"})
        for (const std::string join :
             {"xfade=fade:0.8:1.6", "xfade=fadeblack:0.8:1.6", "concat,trim=start=0.4,setpts=N/25/TB"}) {
            SCOPED_TRACE(join + bars);
            analyse(shots("crop=400:300:340:20,hflip", "0xc89678", bars) + join);
            if (IsSkipped() || HasFatalFailure()) return;
            EXPECT_THAT(kept_by(2).last, testing::AllOf(testing::Ge(20), testing::Lt(50)));
            EXPECT_THAT(kept_by(97).first, testing::AllOf(testing::Ge(50), testing::Lt(85)));
        }
}

TEST_P(Breaks, AKeepEndsWhereThePersonChangesBeforeTheSameBackground) {
    analyse(shots("null", "0xb8a088") + "xfade=fade:0.04:2");
    if (IsSkipped() || HasFatalFailure()) return;
    const review::Span kept = kept_by(2);
    EXPECT_THAT(kept.last, testing::AnyOf(49, 50));
    const std::vector<review::Doubt> doubts = review::find_doubts(keeping({2}), chain);
    ASSERT_EQ(doubts.size(), 1U);
    EXPECT_EQ(doubts[0].frame, kept.last + 1);
    EXPECT_EQ(doubts[0].kind, review::Doubt::Kind::handover);
    // A second click keeps the rest, and the track has one id throughout.
    EXPECT_THAT(review::find_doubts(keeping({2, 70}), chain), testing::IsEmpty());
    EXPECT_EQ(keeping({2}).frame(70).detections.at(0).track, 1);

    analyse(shots("null", "0x886858") + "xfade=fade:0.8:1.6");
    EXPECT_THAT(kept_by(2).last, testing::AllOf(testing::Ge(10), testing::Lt(45)));
}

TEST_P(Breaks, AKeepLastsThroughAPanAndBehindAPasserBy) {
    analyse(
        "[0]fps=25,trim=end=4,crop=320:180:100*t:200,drawbox=140:60:40:60:0xc89678:fill,"
        "drawbox=130:50:60:90:blue:fill:enable='between(t,2,2.6)'");
    if (IsSkipped() || HasFatalFailure()) return;
    EXPECT_EQ(kept_by(2), (review::Span{0, 99}));
}

}  // namespace
}  // namespace framelane::test
