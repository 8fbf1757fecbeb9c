#include <nlohmann/json.hpp>

#include "pipeline/labels/box_file.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

TEST(BoxFiles, ReadAlikeHoweverTheyWereSaved) {
    const auto plain = labels::parse_box_file("1,4,10.5,20,30,40,1\n3,-1,5,6,7,8,0.5\n", "a").frames;
    ASSERT_EQ(plain.at(0).at(0).box, (Box{10.5, 20, 30, 40}));
    const char* const mot =
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\r\n"
        "1,4,10.5,20,30,40,1,-1,-1,-1\r\n\r\n3,-1,5,6,7,8,.5,-1,-1,-1";
    const char* const spreadsheet =
        "sep=;\nBild;Nr;links;oben;Breite;Hoehe;Wert\n1;4;10,5;20;30;40;1;\n;;;;;;\n3;-1;5;6;7;8;0,5;\n";
    for (const char* text :
         {mot, spreadsheet, "# a remark\r1\t4\t10.5\t20\t30\t40\r3.0\t-1\t5\t6\t7\t8\t5e-1\r",
          "  1  4  10.5 20 30 40 1\n 3 -1 5 6 7 8 0.5",
          "\"1\", \"4\", \"10.5\", 20, 30, 40, 1\n3, -1, 5, 6, 7, 8, 0.5",
          "Score,Frame,xmin,ymin,xmax,ymax,track_id\n1,1,10.5,20,40.5,60,4\n0.5,3,5,6,12,14,\n"})
        EXPECT_TRUE(labels::parse_box_file(text, "a").frames == plain) << text;
}

TEST(BoxFiles, OurOwnCsvCountsFromZeroInAnyOrderOfColumns) {
    const labels::BoxFile file = labels::parse_box_file(
        "interpolated,track,label,score,height,width,y,x,time,frame\n0,2,person,1,80,30,5,6,0.3,3\n",
        "r.csv");
    EXPECT_EQ(file.at(3).size(), 1);
}

TEST(BoxFiles, AFaultNamesItsLine) {
    for (const auto& [row, cause] : {std::pair{"2,1,5,five,7,8,1", "the top edge must be a number"},
                                     {"2,1,5,6", "the width is missing"},
                                     {"0,1,5,6,7,8,1", "the frame must be a whole number from 1"},
                                     {"2,1,5,6,0,8,1", "a box needs"},
                                     {"1,1,5,6,7,8,1", "the id 1 appears twice"},
                                     {"2,1,nan,6,7,8,1", "the left edge must be"},
                                     {"{\"frame\":1}", "not a line of results"}}) {
        const std::string text = std::string("1,1,5,6,7,8,1\r\n\r\n") + row;
        EXPECT_THAT(error_of([&] { labels::parse_box_file(text, "gt.txt"); }),
                    testing::StartsWith(std::string("gt.txt:3: ") + cause));
    }
}

TEST(BoxFiles, OurOwnResultsComeBackThroughImport) {
    const Scratch folder;
    folder.write("in.txt", "1,-1,10,20,30,60,2\n2,-1,12,20,30,60,1.5\n4,-1,16,20,30,60,1\n");
    const std::string process = "framelane process $SAMPLE -q --frames 5 -p import=file=";
    ASSERT_EQ(shell(folder, process + "in.txt,track --results a.jsonl --results a.csv").err, "");
    EXPECT_THAT(folder.read("a.csv"), testing::HasSubstr("\n2,0.2,14,20,30,60,1,person,1,1\n"));
    for (const std::string name : {"a.jsonl", "a.csv"}) {
        ASSERT_EQ(shell(folder, process + name + " -y --results b.csv").err, "");
        EXPECT_EQ(folder.read("b.csv"), folder.read("a.csv"));
    }
    EXPECT_THAT(shell(folder, process + "a.csv -y --results a.csv").err,
                testing::HasSubstr("never replaced"));
}

TEST(Eval, GivesFiguresWorkedOutByHand) {
    const Scratch folder;
    folder.write("gt.txt",
                 "1,1,0,0,10,10,1\n2,1,0,0,10,10,1\n3,1,0,0,10,10,1\n4,1,0,0,10,10,1\n4,2,50,0,10,10,0\n");
    // Right, wrong, right, right under another id, and one on the "don't care" label.
    folder.write("found.txt",
                 "1,7,0,0,10,10,5\n1,9,30,0,10,10,4\n2,7,1,0,10,10,3\n3,8,0,1,10,10,2\n4,9,50,0,10,10,9\n");
    const Outcome outcome = shell(folder, "framelane eval gt.txt found.txt --json --plot plots/pr.svg");
    auto figures = nlohmann::json::parse(outcome.out);
    EXPECT_NEAR(figures["log_avg_miss_rate"], std::pow(std::pow(0.75, 6) * std::pow(0.25, 3), 1.0 / 9), 1e-4);
    figures.erase("log_avg_miss_rate");
    EXPECT_EQ(figures,
              nlohmann::json::parse(R"({"frames":4,"gt_boxes":4,"detections":5,"ap50":0.625,"max_recall":0.75,
        "best_threshold":2,"best_f1":0.75,"best_precision":0.75,"best_recall":0.75,
        "mota":0.25,"idf1":0.5,"id_switches":1,"false_positives":1,"misses":1})"));
    EXPECT_THAT(folder.read("plots/pr.svg"),
                testing::HasSubstr(R"(points="160.0,40.0 160.0,240.0 260.0,173.3 360.0,140.0 ")"));
    EXPECT_THAT(shell(folder, "framelane eval gt.txt found.txt --plot plots/pr.svg").err,
                testing::HasSubstr("exists"));

    folder.write("empty.txt", "");
    EXPECT_EQ(nlohmann::json::parse(shell(folder, "framelane eval gt.txt empty.txt --json").out)["ap50"], 0);
    EXPECT_THAT(shell(folder, "framelane eval empty.txt found.txt").err,
                testing::HasSubstr("no box to find"));
}

}  // namespace
}  // namespace framelane::test
