#include "gui/wall/mosaic.hpp"
#include "tests/support/desktop.hpp"

namespace framelane::test {
namespace {

TEST(WallGrid, CellsLieWithinTheRoomAndApart) {
    for (const Size room : {Size{1280, 690}, Size{800, 1400}})
        for (size_t count = 1; count <= 100; ++count) {
            const std::vector<Rect> cells = gui::grid_of(count, room, 4);
            ASSERT_EQ(cells.size(), count);
            for (size_t i = 0; i < count; ++i) {
                ASSERT_EQ(intersection(cells[i], room), cells[i]);
                if (i == 0) continue;
                const Rect& last = cells[i - 1];
                ASSERT_TRUE(cells[i].x > last.x + last.width || cells[i].y > last.y + last.height);
            }
        }
    EXPECT_EQ(gui::grid_of(36, {1920, 1080}, 0).back(), (Rect{1600, 900, 320, 180}));
}

TEST(WallWindow, ACameraIsTunedAndSavedBackToTheSite) {
    const Scratch folder;
    FFMPEG(folder, "-f lavfi -i color=white:s=160x90:r=5:d=300 -preset ultrafast white.mp4");
    const std::string site =
        "[defaults]\ninput = 'white.mp4'\nevents = 'events.csv'\n"
        "[camera.door] # The front\npipeline = 'gaussian'\n"
        "[camera.dark]\npipeline = 'threshold=invert=true'\n"
        "[camera.shed]\ninput = 'gone.mp4'\n";
    folder.write("site.toml", site);
    const Desktop desktop(folder);
    const auto viewer = desktop.start_viewer("site.toml");
    desktop.find("wall/shed/failed");
    const auto level_in = [&](const std::string& tile) {
        const Point centre = desktop.find(tile).centre();
        return desktop.screenshot().at(static_cast<int>(centre.x), static_cast<int>(centre.y), 0);
    };
    EXPECT_TRUE(
        eventually([&] { return level_in("wall/door/online") > 240 && level_in("wall/dark/online") < 10; }));

    desktop.click("wall/door/online");
    ASSERT_TRUE(desktop.title_comes_to_have("door - "));
    desktop.click("chain/gaussian/sigma");
    desktop.click("menu/save");
    EXPECT_TRUE(eventually([&] {
        return folder.read("site.toml").find("gaussian.sigma") != std::string::npos;
    })) << viewer->err();
    EXPECT_THAT(folder.read("site.toml"), testing::HasSubstr("# The front\npipeline = 'gaussian'\nset = {"));
    desktop.click("menu/wall");
    desktop.find("wall/door/online");
    desktop.keys("ctrl+q");
    EXPECT_EQ(viewer->wait().status, 0);
    EXPECT_FALSE(exists(folder / "events.csv") || exists(folder / "site.sqlite"));
}

TEST(WallWindow, SeveralInputsMakeAWall) {
    const Scratch folder;
    const Desktop desktop(folder);
    const auto viewer = desktop.start_viewer("$SAMPLE $SAMPLE -p gray");
    EXPECT_LT(desktop.find("wall/sample/online").x, desktop.find("wall/sample_2/online").x);
}

}  // namespace
}  // namespace framelane::test
