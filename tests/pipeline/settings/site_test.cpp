#include <fmt/format.h>

#include <random>

#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/settings/command_text.hpp"
#include "pipeline/settings/site_file.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SiteSpec site_of(const std::string& text) {
    return parse_site(text, "/site/site.toml");
}

Chain first_chain_of(const std::string& text) {
    return site_of(text).cameras.at(0).run.chain.make();
}

TEST(SiteFile, OfVersion1OpensWhole) {
    const std::filesystem::path folder = assets_folder().parent_path() / "tests/released/0.3";
    const SiteSpec site = parse_site(load_site(folder / "site.toml").text, "/s/site.toml");
    EXPECT_EQ(site.database, "/s/all.sqlite");
    ASSERT_EQ(site.cameras.size(), 2);
    EXPECT_EQ(
        command_text(site.cameras[0].run),
        "framelane process rtsp://camera/live --preset traffic --set count.dead_band=4 --set count.x1=500 "
        "--set count.x2=500 --set count.y2=576 --events /s/events.csv --events mqtt://broker/site --events "
        "/s/all.sqlite --clips '/s/clips/{name}/{time}.mp4' --snapshots '/s/clips/{name}/{time}.jpg' "
        "--keep 14d --keep-size 500G --clip-before 2");
    EXPECT_EQ(site.cameras[1].name, "Back gate");
    EXPECT_EQ(command_text(site.cameras[1].run),
              "framelane process /s/gate.mp4 -p motion --events /s/all.sqlite --keep 14d");
}

TEST(SiteFile, ACamerasKeyReplacesTheDefault) {
    const SiteSpec site = site_of(
        "[defaults]\ninput = 'a.mp4'\npreset = 'edges'\nclips = '{name}{time}.mp4'\nno_audio = true\n"
        "[camera.a]\n[camera.b]\npipeline = 'gray'\nclips = ''\nno_audio = false");
    EXPECT_EQ(site.cameras[0].run.make_outputs().sinks.size(), 2);
    EXPECT_EQ(command_text(site.cameras[1].run),
              "framelane process /site/a.mp4 -p gray --events /site/site.sqlite --clips ''");
}

TEST(SiteFile, AVideoThatIsNamedAfterTheTimeHasSegments) {
    EXPECT_THAT(command_text(site_of("[camera.a]\ninput = 'a'\noutput = '{time}.mp4'").cameras[0].run),
                HasSubstr("--segment 600"));
}

TEST(SiteFile, AMistakeNamesItsLine) {
    for (const auto& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
             {"", ":1: a site needs a section for each camera"},
             {"version = 2", ":1: this program reads sites of version 1"},
             {"input = 'a'", ":1: input belongs under [defaults], or under a camera"},
             {"[cameras.a]", ":1: unknown key 'cameras'; did you mean 'camera'?"},
             {"[camera]\ninput = 'a'", ":2: give each camera a name"},
             {"[[camera]]\ninput = 'a'", ":1: a site needs a section for each camera"},
             {"[[stage]]\nname = 'gray'", "this is a preset"},
             {"\n[camera.a]", ":2: a needs one input"},
             {"[camera.a]\ninput = ['a', 'b']", ":1: a needs one input"},
             {"[camera.'a/b']", ":1: a camera's name goes into files' names"},
             {"[camera.'..']", ":1: a camera's name goes into files' names"},
             {"[camera.'a b']\n[camera.a_b]", ":2: 'a b' and 'a_b' would both be 'a_b' in topics"},
             {"[camera.Back gate]", "; put a name with spaces in quotes"},
             {"[camera.a]\ninput = \"a\nkeep = '1d'", "; a quote is not closed"},
             {"[camera.a]\ninput = “a”", "; write straight quotes"},
             {"[camera.a]\nkeep = 14d", "; put text in quotes"},
             {"[camera.a]\ninput = 'rtsp://me:$HOME@camera'", ":2: write the variable in braces, as ${HOME}"},
             {"[camera.a]\ninput = 'rtsp://me:a#b@camera'", "write that as %23"},
             {"database = 'a.db'", ":1: database must be a file's name that ends in .sqlite"},
             {"[camera.a]\ninput = 'a'\nsegment = '1m'", ":3: --segment needs a video"},
             {"[camera.a]\ninput = 'a'\nlive = false", "is always live"},
             {"[defaults]\nset = {'cont.x1' = 1}\n[camera.a]\ninput = 'a'",
              ":2: set: no camera has a stage 'cont'"},
             {"[defaults]\nset = {'hog.x' = 1}\n[camera.a]\ninput = 'a'", ":2: hog: unknown parameter 'x'"},
         })
        EXPECT_THAT([&] { site_of(text); }, testing::ThrowsMessage<UsageError>(HasSubstr(message))) << text;
}

/// The ways in which people write a camera. Each comment has a number.
std::vector<std::string> layouts_of_a_site() {
    const std::string defaults =
        "# 1\n[defaults] # 2\ninput = 'ü.mp4'\npipeline = "
        "'gaussian,hog,track,count,zone'\nset.gaussian.sigma = 2\n";
    std::vector<std::string> layouts;
    for (const char* camera : {
             "[camera.door] # 3",
             "[camera.door] # 3\nset = {} # 4\n",
             "[camera.door]\nset = { \"count.x1\" = 5, 'count.classes' = 'ü#' } # 3\n\n# 4\n[camera.gate]\n",
             "[camera.door]\nset = {count.x1=5,zone={limit=2}}",
             "[camera.door]\n  set.count.x1 = 5 # 3\n  set.'zone.limit' = 2\n  preset = 'count' # 4\n  "
             "append = 'zone,gaussian'",
             "[camera.door]\n[camera.door.set] # 3\n# 4\n[camera.gate]",
             "[camera.door.set] # 3\n'count.x1' = 5 # 4\nzone.polygon = [ # 5\n 0, 0, # 6\n 9, 0,\n 9, 9 # "
             "7\n] # 8\n",
             "[camera.door]\n[camera.door.set.count] # 3\nx1 = 5 # 4\n",
             "[camera.door]\nset = [\n 'count.x1=5', # 3\n 'zone.limit=2',\n] # 4\n",
             "[camera.door]\nset = 'count.x1=5' # 3\n",
             "[camera]\ndoor = { input = 'a' } # 3\ngate = {}\n",
             "[camera]\ndoor = { preset = 'count', set = { count.x1 = 5 }, append = 'zone,gaussian' } # 3\n",
             "[camera]\ndoor.input = 'a' # 3\ngate.input = 'b'\n",
             "[camera.\"door\"]\npipeline = \"\"\"gaussian,hog,\n track,count,zone\"\"\" # "
             "3\n[camera.door.input_option]\nloop = 1",
         }) {
        layouts.push_back(defaults + camera);
        std::string windows;
        for (const char letter : layouts.back()) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
        layouts.push_back(windows);
    }
    return layouts;
}

void change_at_random(Chain& chain, std::mt19937& random) {
    const auto number = static_cast<double>(1 + random() % 20);
    switch (random() % 7) {
        case 0: return find_stage(chain, "count").set("x1", number);
        case 1: return find_stage(chain, "count").set("classes", fmt::format("ü \"${{A}}\" #{}", number));
        case 2: return find_stage(chain, "zone").set("polygon", std::vector<double>{0, 0, number, 0.5, 9, 9});
        case 3: return find_stage(chain, "zone").set("limit", number);
        case 4: return find_stage(chain, "gaussian").set("sigma", number / 3);
        case 5: return find_stage(chain, "gaussian").set("enabled", !find_stage(chain, "gaussian").enabled);
        default: std::ranges::rotate(chain, chain.begin() + 1);
    }
}

TEST(SiteEdit, AnyLayoutTakesAnyChainAndKeepsItsComments) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it is to repeat itself.
    for (const std::string& layout : layouts_of_a_site())
        for (int round = 0; round < 6; ++round) {
            std::string text = layout;
            for (int step = 0; step < 4; ++step) {
                SCOPED_TRACE(text);
                const SiteSpec site = site_of(text);
                Chain chain = first_chain_of(text);
                change_at_random(chain, random);
                ASSERT_NO_THROW(text = site_text_with(site, "door", chain)) << chain_text(chain);
                ASSERT_EQ(first_chain_of(text), chain) << text;
                EXPECT_TRUE(site.cameras.size() == 1 ||
                            site_of(text).cameras.at(1).run == site.cameras[1].run);
            }
            for (int number = 1; number <= 8; ++number)
                if (const std::string comment = fmt::format("# {}", number);
                    layout.find(comment) != std::string::npos) {
                    EXPECT_THAT(text, HasSubstr(comment));
                }
            if (layout.find('\r') != std::string::npos) {
                EXPECT_EQ(std::ranges::count(text, '\r'), std::ranges::count(text, '\n')) << text;
            }
        }
}

TEST(SiteEdit, OtherStagesBecomeAPipeline) {
    const SiteSpec site =
        site_of("[camera.door]\ninput = 'a'\npreset = 'count'  # Why\nset = { 'count.x1' = 5 }\n\n# Next\n");
    Chain chain = parse_chain("gray,gaussian=sigma=3");
    chain[0].enabled = false;
    EXPECT_THAT(lines_of(site_text_with(site, "door", chain)),
                ElementsAre("[camera.door]", "input = 'a'", "# Why", R"(pipeline = "gray,gaussian=sigma=3")",
                            R"(set = { "gray.enabled" = false })", "", "# Next"));
}

TEST(SiteChain, ChangesPixelsUnlessItOnlyMeasuresOrEndsWithItsSource) {
    for (const char* chain : {"source", "hog,track,count,zone,stats", "gray,motion,blobs,source,track"})
        EXPECT_FALSE(ChainTraits(parse_chain(chain)).changes_pixels) << chain;
    for (const char* chain :
         {"gray", "hog,redact", "source,crop", "deinterlace,source", "kernel=file=chroma-key"})
        EXPECT_TRUE(ChainTraits(parse_chain(chain)).changes_pixels) << chain;
}

}  // namespace
}  // namespace framelane::test
