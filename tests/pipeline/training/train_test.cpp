#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "kernels/error.hpp"
#include "pipeline/training/linear_svm.hpp"
#include "tests/support/host_image.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

/// Writes NAME.y4m and NAME.txt. Each frame has a dumbbell, wider than tall, and a lone ring that is none.
void film_dumbbells(const Scratch& folder, const std::string& name, int frames, unsigned seed) {
    std::mt19937 random(seed);
    std::string video = "YUV4MPEG2 W176 H112 F25:1 Cmono\n", labels;
    for (int frame = 1; frame <= frames; ++frame) {
        HostImage picture = scene({176, 112}, 1, random());
        const int radius = 8 + static_cast<int>(random() % 5), x = 30 + static_cast<int>(random() % 116),
                  y = 16 + static_cast<int>(random() % 30);
        const auto ring = [&](int centre_x, int centre_y) {
            for (int row = -radius; row <= radius; ++row)
                for (int column = -radius; column <= radius; ++column)
                    if (const double distance = std::hypot(column, row); distance <= radius)
                        picture.at(centre_x + column, centre_y + row) = distance > 0.6 * radius ? 15 : 235;
        };
        for (int i = 0; i < 4 * 2 * radius; ++i) picture.at(x - radius + i / 4, y - 2 + i % 4) = 15;
        ring(x - 4 * radius / 3, y);
        ring(x + 4 * radius / 3, y);
        ring(176 - x, 88);
        video += "FRAME\n" + std::string(picture.bytes.begin(), picture.bytes.end());
        labels += fmt::format("{},-1,{},{},{},{},1\n", frame, x - 7 * radius / 3, y - radius, 14 * radius / 3,
                              2 * radius);
    }
    folder.write(name + ".y4m", video);
    folder.write(name + ".txt", labels);
}

class Train : public testing::Test {
    void SetUp() override {
        try {
            training::require_solver();
        } catch (const Error& error) {
            GTEST_SKIP() << error.what();
        }
    }
};

TEST_F(Train, LearnsAnotherObjectRepeatablyAndFindsItInUnseenFrames) {
    const Scratch folder;
    film_dumbbells(folder, "seen", 24, 1);
    film_dumbbells(folder, "unseen", 20, 2);
    const std::string train = "framelane train seen.y4m seen.txt --label dumbbell --trees 48 ";
    const Outcome outcome = shell(folder, train + "-o models/a.json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, testing::HasSubstr("Validation on 2 held-out objects: AP 1.000"));
    const auto model = nlohmann::json::parse(folder.read("models/a.json"));
    EXPECT_GT(model["window"]["width"], model["window"]["height"]);
    EXPECT_THAT(model["origin"].get<std::string>(), testing::StartsWith("seen.y4m, seen.txt"));

    ASSERT_EQ(
        shell(folder,
              "framelane process unseen.y4m -p hog=model=models/a.json:min_height=14 --results found.csv")
            .status,
        0);
    const auto figures =
        nlohmann::json::parse(shell(folder, "framelane eval unseen.txt found.csv --json").out);
    EXPECT_GE(figures["ap50"], 0.95);
    EXPECT_LE(figures["detections"], 22);
    EXPECT_THAT(folder.read("found.csv"), testing::HasSubstr(",dumbbell,"));

    ASSERT_EQ(shell(folder, train + "--threads 1 -o b.json").status, 0);
    EXPECT_TRUE(folder.read("b.json") == folder.read("models/a.json"));
}

TEST_F(Train, UnusableDataIsExplainedAndLeavesNothing) {
    const Scratch folder;
    film_dumbbells(folder, "few", 5, 1);
    folder.write("tiny.txt", "1,-1,5,5,3,3,1\n");
    folder.write("late.txt", "90,-1,5,5,30,30,1\n");

    folder.write("old.json", "mine");
    create_directory(folder / "empty");
    const auto before = folder.listing();
    for (const auto& [arguments, cause] :
         {std::pair{"few.y4m few.txt -o m.json", "there are 5 objects to learn from"},
          {"few.y4m tiny.txt -o m.json", "under 12 pixels high"},
          {"few.y4m late.txt -o m.json", "labels up to frame 90, but few.y4m has only 5"},
          {"--positives empty --negatives empty -o m.json", "no video or picture"},
          {"--positives empty -o m.json", "--negatives FOLDER"},
          {"few.y4m few.txt -o old.json", "old.json exists"}}) {
        const Outcome outcome = shell(folder, std::string("framelane train ") + arguments);
        EXPECT_NE(outcome.status, 0);
        EXPECT_THAT(outcome.err, testing::HasSubstr(cause));
    }
    EXPECT_EQ(folder.listing(), before);
}

}  // namespace
}  // namespace framelane::test
