#include <fmt/ranges.h>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "pipeline/base/text.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/detection/hog_model.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

TEST(ChainSyntax, ReadsNamesIdsListsAndQuotes) {
    const Chain chain = parse_chain(
        " gray , gaussian@soft = sigma=+2.5 : border=wrap,gaussian,gaussian,convolve=row=1 -2  "
        "1,hog=model='a,b:c=d''s.json'");
    std::vector<std::string> ids;
    for (const StageSettings& stage : chain) ids.push_back(stage.id);
    EXPECT_THAT(ids, testing::ElementsAre("gray", "soft", "gaussian", "gaussian_2", "convolve", "hog"));
    EXPECT_EQ(chain[1].values, (std::vector<Value>{2.5, std::string("wrap")}));
    EXPECT_EQ(chain[4].values[0], Value(std::vector<double>{1, -2, 1}));
    EXPECT_EQ(chain[5].values[0], Value(std::string("a,b:c=d's.json")));
    EXPECT_EQ(parse_chain(chain_text(chain)), chain);
}

TEST(ChainSyntax, MistakesNameTheCauseAndTheNearestChoice) {
    const std::pair<std::string, std::string> cases[] = {
        {"gausian", "unknown stage 'gausian'; did you mean 'gaussian'?"},
        {"gaussian=sgima=1", "gaussian: unknown parameter 'sgima'; did you mean 'sigma'?"},
        {"gaussian=sigma=500", "gaussian: sigma must be between 0.1 and 80, got 500"},
        {"gaussian=sigma=nan", "sigma must be a number"},
        {"gaussian=2", "write for example gaussian=sigma=2"},
        {"box=radius=1.5", "radius must be a whole number"},
        {"hog=grouping=nsm", "did you mean 'nms'?"},
        {"levels=invert=maybe", "invert must be true or false"},
        {"gray=1", "gray has no parameters"},
        {"gray,,hog", "empty stage"},
        {"", "empty stage"},
        {"hog=model='x", "a quote is not closed"},
        {"stats@frame", "'frame' cannot be a stage's id"},
        {"gray@a,stats@a", "two stages have the id 'a'"},
        {"gray@a.b", "may hold only"},
    };
    for (const auto& mistake : cases)
        EXPECT_THAT(error_of([&] { parse_chain(mistake.first); }), HasSubstr(mistake.second));

    std::string endless = "gray";
    for (size_t i = 0; i < max_stages; ++i) endless += ",gray";
    EXPECT_THAT(error_of([&] { parse_chain(endless); }), HasSubstr("the limit is 256"));
}

TEST(ChainSyntax, OverridesFindTheirStageById) {
    Chain chain = parse_chain("gaussian,gaussian@wide,hog");
    for (const char* assignment : {"wide.sigma=9", "hog.model=a=b.json", "gaussian.enabled=false"})
        apply_override(chain, assignment);
    EXPECT_EQ(chain_text(chain), "gaussian@wide=sigma=9,hog=model='a=b.json'");
    EXPECT_THAT(error_of([&] { apply_override(chain, "hug.scale=2"); }), HasSubstr("did you mean 'hog'?"));
    EXPECT_THAT(error_of([&] { apply_override(chain, "scale=1.1"); }), HasSubstr("STAGE.PARAM=VALUE"));
}

TEST(Times, AreSecondsOrAClock) {
    EXPECT_EQ(parse_time("90.5"), 90.5);
    EXPECT_EQ(parse_time("90:30.5"), 5430.5);
    EXPECT_EQ(parse_time("01:02:03"), 3723);
    for (const char* text : {"", "-1", "1:60", "1:2:3:4", "1.5:00", "1,5", "inf"})
        EXPECT_THAT(error_of([&] { parse_time(text); }), HasSubstr("is not a time"));
}

TEST(Presets, EveryBuiltInLoadsAndEveryDefaultIsValid) {
    EXPECT_THAT(built_in_presets(), testing::IsSupersetOf({"people", "edges", "night", "denoise", "motion"}));
    for (const std::string& name : built_in_presets()) EXPECT_FALSE(load_preset(find_preset(name)).empty());
    for (const StageType* type : stage_types())
        for (const Param& param : type->params) {
            EXPECT_EQ(param.accept(param.default_value), param.default_value) << param.name;
            EXPECT_TRUE(param.slider.low >= param.limits.low && param.slider.high <= param.limits.high)
                << param.name;
        }
}

TEST(Presets, ReadAlikeHoweverTheyWereSaved) {
    const Scratch folder;
    const std::string clean =
        "version = 1\n[[stage]]\nname = \"gaussian\"\nsigma = 3.0\n[[stage]]\nname = \"box\"\nradius = 2\n";
    std::string utf16 = "\xff\xfe";
    for (const char letter : clean) (utf16 += letter) += '\0';
    const std::string typed =
        "\xef\xbb\xbf[[stage]] # "
        "blur\r\n\tsigma=3\r\nname='gaussian'\r\n\r\n[[stage]]\r\nname=\"box\"\r\nradius=2.0";
    for (const std::string& text : {clean, utf16, typed})
        EXPECT_EQ(load_preset(folder.write("p.toml", text)), parse_chain("gaussian=sigma=3,box=radius=2"));
}

TEST(Presets, MistakesNameTheFileAndLine) {
    const std::pair<std::string, std::string> cases[] = {
        {"[[stage]]\n\nname = \"sobol\"", "p.toml:3: unknown stage 'sobol'; did you mean 'sobel'?"},
        {"[[stage]]\nname = \"hog\"\ntreshold = 1",
         "p.toml:3: hog: unknown parameter 'treshold'; did you mean 'threshold'?"},
        {"[[stage]]\nname = \"hog\"\n\nscale = 0.5", "p.toml:4: hog: scale must be between"},
        {"[[stage]]\nname = \"hog\"\nscale = 1,1", "p.toml:3: "},
        {"[[stage]]\nname = \"hog\"\nscale = nan", "p.toml:3: hog: scale must be a number"},
        {"[[stage]]\nname = \"gray\"\nid = \"a\"\n[[stage]]\nname = \"gray\"\nid = \"a\"",
         "p.toml:4: two stages"},
        {"version = 1\n[[stages]]\nname = \"hog\"", "p.toml:2: unknown key 'stages'; did you mean 'stage'?"},
        {"[stage]\nname = \"hog\"", "double brackets"},
        {"version = '1'", "p.toml:1: the version must be a number"},
        {"version = 2\nnovelty = 1", "p.toml:1: this program reads presets of version 1"},
        {"", "there is no stage"},
        {"a = " + std::string(5000, '['), "p.toml:1: "},
        {fmt::format("{} = 1", fmt::join(std::vector<char>(400'000, 'a'), ".")), "more than the limit"},
    };
    for (const auto& mistake : cases)
        EXPECT_THAT(error_of([&] { parse_preset(mistake.first, "p.toml"); }), HasSubstr(mistake.second));
    EXPECT_THAT(error_of([] { load_preset("/dev/zero"); }), HasSubstr("larger than the limit"));
    EXPECT_THAT(error_of([] { find_preset("poeple"); }), HasSubstr("did you mean 'people'?"));
}

TEST(Presets, PathsAreRelativeToTheFile) {
    const Scratch folder;
    Chain chain = parse_chain("hog");
    chain[0].set("model", (folder / "models/my \"best\".json").string());
    const std::string text = preset_text(chain, folder / "presets/p.toml");
    EXPECT_THAT(text, HasSubstr(R"(../models/my \"best\".json")"));
    EXPECT_THAT(text, HasSubstr("scale = 1.05\n"));
    const std::filesystem::path moved =
        std::get<std::string>(parse_preset(text, "/elsewhere/presets/p.toml")[0].values[0]);
    EXPECT_EQ(moved.lexically_normal(), "/elsewhere/models/my \"best\".json");
}

Value any_value(const Param& param) {
    if (!param.choices.empty()) return std::string(*rc::gen::elementOf(param.choices));
    if (param.kind == ParamKind::flag) return *rc::gen::arbitrary<bool>();
    if (param.kind == ParamKind::names)
        return std::string(*rc::gen::element("", "person", "car, traffic light"));
    const auto any_number = [&] {
        return std::lerp(param.slider.low, param.slider.high, *rc::gen::inRange(0, 998) / 997.0);
    };
    if (param.kind == ParamKind::list) return std::vector{any_number(), any_number()};
    return param.kind == ParamKind::integer ? std::round(any_number()) : any_number();
}

TEST(Presets, AnyChainSurvivesBothFormats) {
    const auto round_trips = [] {
        Chain chain;
        for (int count = *rc::gen::inRange(1, 6); count > 0; --count) {
            StageSettings& stage =
                chain.emplace_back(*stage_types()[*rc::gen::inRange<size_t>(0, stage_types().size())]);
            // A kernel's file changes which parameters follow.
            for (size_t i = 0; i < stage.values.size(); ++i)
                stage.set(stage.params()[i].name, any_value(stage.params()[i]));
        }
        assign_ids(chain);
        RC_ASSERT((parse_chain(chain_text(chain)) == chain));
        chain[0].enabled = *rc::gen::arbitrary<bool>();
        RC_ASSERT((parse_preset(preset_text(chain, "p.toml"), "p.toml") == chain));
    };
    rc::detail::TestParams seeded;
    seeded.seed = 1;
    rc::detail::TestListenerAdapter quiet;
    const auto result = rc::detail::checkTestable(round_trips, rc::detail::TestMetadata{}, seeded, quiet);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << result;
}

TEST(Models, FaultsAreNamed) {
    const auto fault = [](const std::string& from, const std::string& to) {
        std::string text = R"({"version":1,"type":"hog","label":"x","window":{"width":16,"height":16},)"
                           R"("object":{"x":0,"y":0,"width":16,"height":16},"bias":0,"weights":[0)";
        for (int i = 1; i < 36; ++i) text += ",0";
        text += "]}";
        return error_of([&] { parse_hog_model(text.replace(text.find(from), from.size(), to), "m.json"); });
    };
    EXPECT_EQ(fault("x", "y"), "no error");
    EXPECT_THAT(fault("\"version\":1", "\"version\":3"), HasSubstr("m.json: this is a model of version 3"));
    EXPECT_THAT(fault("\"width\":16", "\"width\":20"), HasSubstr("multiple of 8"));
    EXPECT_THAT(fault("[0,", "["), HasSubstr("needs a list of 36 weights"));
    EXPECT_THAT(fault("[0,", "[1e300,"), HasSubstr("'weights' must be a number from"));
    EXPECT_THAT(fault("\"bias\"", "\"offset\""), HasSubstr("'bias' is missing"));
    EXPECT_THAT(fault("]}", ""), HasSubstr("m.json: not a model file"));
    EXPECT_THAT(error_of([] { load_hog_model("opencvv"); }), HasSubstr("did you mean 'opencv'?"));
}

}  // namespace
}  // namespace framelane::test
