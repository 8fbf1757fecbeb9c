// The stage of docs/adding-a-stage.md, as the build has cut it out of that page.
#include "examples/adding-a-stage.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

ON_BOTH_BACKENDS(ExampleStage);

TEST_P(ExampleStage, GivesTheResultsThatTheManualShows) {
    Chain chain{StageSettings(stages::type_of<stages::Exposure>())};
    assign_ids(chain);
    const HostImage picture = generate({16, 8}, 1, [](int x, int y, int /*c*/) {
        return x < 4 ? 255 : x + y == 4 ? 0 : 99;
    });
    const auto results = [&] {
        return written_by(*find_sink_type("r.jsonl", Content::results), "r.jsonl",
                          run_frames(backend(), chain, {picture}));
    };
    const std::string shown = R"("exposure":{"clipped":[{"end":"white","share":0.25}]})";
    EXPECT_THAT(results(), testing::HasSubstr(shown));
    EXPECT_THAT(read_text_file(assets_folder().parent_path() / "docs/adding-a-stage.md", 1 << 20),
                testing::HasSubstr(shown));
    apply_override(chain, "exposure.tolerance=0.3");
    EXPECT_THAT(results(), testing::HasSubstr(R"("exposure":{"clipped":[]})"));
}

}  // namespace
}  // namespace framelane::test
