#include "gui/choices.hpp"

#include <gmock/gmock.h>

#include "gui/review/stop_list.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane::test {
namespace {

TEST(Choices, EachIsReadBackFromItsChainAndLeavesTheRestAlone) {
    for (const char* text : {"gaussian,hog,track,redact=mode=fill", "gaussian,hog,track,count=x1=5:x2=9"}) {
        const Chain own = parse_chain(text);
        EXPECT_FALSE(gui::choice_in(own));
        ASSERT_EQ(gui::subjects_for(own).size(), 4U);
        Chain chain = own;
        for (const gui::Subject& subject : gui::subjects_for(own))
            for (const gui::Caution caution : {gui::Caution::more, gui::Caution::less, gui::Caution::usual}) {
                gui::choose(chain, {&subject, caution});
                const gui::Choice found = gui::choice_in(chain).value();
                EXPECT_EQ(found.subject, &subject);
                EXPECT_EQ(found.caution, caution);
                EXPECT_EQ(chain.front(), own.front());
                EXPECT_EQ(chain.back().values.front(), own.back().values.front());
            }
    }
    EXPECT_THAT(gui::subjects_for(parse_chain("hog,track")), testing::IsEmpty());
}

TEST(Choices, AnotherSubjectGivesItsPreset) {
    Chain chain = load_preset(find_preset("hide-plates"));
    gui::choose(chain, {gui::subjects_for(chain).data()});
    EXPECT_EQ(chain, load_preset(find_preset("hide-faces")));
}

TEST(StopList, GoesThroughTheUnseenByTimeOrByRisk) {
    const auto stop = [](int64_t frame, double risk) {
        return review::Stop{
            {{review::Doubt::Kind::vanishes, frame, {}, risk}, {review::Doubt::Kind::appears, frame + 5}}};
    };
    gui::StopList stops;
    stops.renew({stop(10, 0.2), stop(50, 0.9), stop(90, 0.5)});
    const auto visits = [&] {
        std::vector<int64_t> frames{0};
        for (int i = 0; i < 3; ++i) frames.push_back(stops.after(frames.back())->frames().first);
        return frames;
    };
    EXPECT_THAT(visits(), testing::ElementsAre(0, 10, 50, 90));
    EXPECT_EQ(stops.before(53), stops.at(10));
    stops.riskiest_first = true;
    EXPECT_THAT(visits(), testing::ElementsAre(0, 50, 90, 10));
    EXPECT_EQ(stops.before(10), stops.at(90));
    stops.mark_seen(*stops.at(90));
    EXPECT_THAT(visits(), testing::ElementsAre(0, 50, 10, 50));
    EXPECT_EQ(stops.unseen(), 2);
}

}  // namespace
}  // namespace framelane::test
