// Box files from other tools and from spreadsheets are read rightly, or not in silence.
#include <fmt/format.h>

#include "pipeline/labels/box_fit.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using labels::BoxFile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

BoxFile parsed(const std::string& text) {
    return labels::parse_box_file(text, "b.csv");
}

/// Every example has this box in the fifth frame, and no other.
void expect_the_box(const BoxFile& file, const std::string& text) {
    ASSERT_EQ(file.frames.size(), 1) << text;
    ASSERT_EQ(file.at(4).size(), 1) << text;
    EXPECT_EQ(file.at(4)[0].box, (Box{100, 50, 30, 60})) << text;
}

TEST(BoxHeaders, TheUsualNamesOfOtherToolsAreUnderstood) {
    for (const char* text :
         {"frame_num,x,y,w,h,conf\n5,100,50,30,60,0.9",
          "frame_idx,track_id,x1,y1,x2,y2,conf\n5,1,100,50,130,110,0.9",
          "frame,x0,y0,x1,y1,prob\n5,100,50,130,110,0.9",
          "frame,id,x_center,y_center,width,height,conf\n5,1,115,80,30,60,0.9",
          "x_min,y_min,x_max,y_max,class_id,confidence,frame_index\n100,50,130,110,1,0.9,5",
          "frame,width,height,class,xmin,ymin,xmax,ymax,score\n5,320,240,car,100,50,130,110,.9",
          "x,y,z,bb_height,bb_left,bb_top,bb_width,conf,frame\n-1,-1,-1,60,100,50,30,0.9,5",
          "Frame No.;BBox X (px);BBox Y (px);BBox W (px);BBox H (px);Score\n5;100;50;30;60;0,9",
          "# x1,y1,x2,y2,score,frame\n1e2 5e1 1.3e2 1.1e2 9e-1 5e0",
          "Export of 12 March 2024\n\nframe,left,top,w,h,conf\n5,100,50,30,60,0.9",
          "\tframe\tid\tleft\ttop\tw\th\tcertainty\n0\t5\tNA\t100\t50\t30\t60\t0.9",
          ",0,1,2,3,4,5,6\n0,5,1,100,50,30,60,0.9", "0,1,2,3,4,5,6\n5,1,100,50,30,60,0.9",
          ",5,1,100,50,30,60,0.9", "# frame, id and box of each person\n5,1,100,50,30,60,0.9"}) {
        const BoxFile file = parsed(text);
        ASSERT_NO_FATAL_FAILURE(expect_the_box(file, text));
        EXPECT_EQ(file.at(4)[0].score, 0.9) << text;
        EXPECT_THAT(file.warnings, IsEmpty()) << text;
    }
    EXPECT_EQ(parsed("frame,x1,y1,x2,y2,class,name\n1,1,1,9,9,2,car").at(0).at(0).label, "car");
    EXPECT_EQ(parsed("frame,x1,y1,x2,y2,class\n1,1,1,9,9,2").at(0).at(0).label, "");
}

TEST(BoxHeaders, AnUnknownOneOverMotRowsGetsAWarning) {
    for (const char* text : {"Bild,Nr,links,oben,Breite,Hoehe\n5,1,100,50,30,60",
                             "frame,id,bx,by,width,height,conf,x,y,z\n5,1,100,50,30,60,1,-1,-1,-1",
                             "\"\",\"V1\",\"V2\",\"V3\",\"V4\",\"V5\",\"V6\"\n\"1\",5,1,100,50,30,60"}) {
        const BoxFile file = parsed(text);
        expect_the_box(file, text);
        EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("so the rows are read as MOT"))) << text;
    }
    EXPECT_THAT(parsed("1,5,-1,100,50,30,60,1,-1,-1,-1").warnings,
                ElementsAre(HasSubstr("seems to number the rows")));
    EXPECT_THAT(parsed("frame,left,top,w,h\n5,100,5,50,30,60").warnings,
                ElementsAre(HasSubstr("more columns than")));
}

TEST(BoxHeaders, OtherwiseTheMissingColumnIsNamed) {
    for (const auto& [text, column] : {std::pair{"picture,x,y,w,h,conf\n5,100,50,30,60,0.9", "the frame"},
                                       {"x,y,w,h\n100,50,30,60", "the frame"},
                                       {"frame,x,y,w,tall,conf\n5,100,50,30,60,0.9", "the height"},
                                       {"frame,id,cx,cy,a,b\n5,1,115,80,30,60", "the width"},
                                       {"frame,what,a,b,c,d\n5,car,100,50,30,60", "the left edge"},
                                       {"Dear reader, dear all,\nno boxes.", "the frame"}})
        EXPECT_THAT(error_of([&, rows = text] { parsed(rows); }),
                    HasSubstr(std::string("b.csv:1: the header has no column for ") + column))
            << text;
}

TEST(BoxHeaders, AColumnThatIsAddedOrDroppedNeverShiftsTheFrames) {
    using Columns = std::vector<std::pair<std::string, std::string>>;
    const Columns ours{{"frame", "4"},   {"time", "0.16"},         {"x", "100"},   {"y", "50"},
                       {"width", "30"},  {"height", "60"},         {"score", "1"}, {"label", "car"},
                       {"track", "2.0"}, {"interpolated", "False"}};
    const Columns mot{{"frame", "5"},     {"id", "2"},         {"bb_left", "100"}, {"bb_top", "50"},
                      {"bb_width", "30"}, {"bb_height", "60"}, {"conf", "1"}};
    const auto check = [](const Columns& columns) {
        std::string header, row;
        for (const auto& [name, value] : columns) {
            header += name + ",";
            row += value + ",";
        }
        expect_the_box(parsed(header + "\n" + row), header);
    };
    for (const Columns& whole : {ours, mot})
        for (const std::string dropped :
             {"nothing", "time", "score", "label", "track", "interpolated", "conf"}) {
            Columns kept = whole;
            std::erase_if(kept, [&](const auto& column) { return column.first == dropped; });
            check(kept);
            for (const char* added : {"", "Unnamed: 0", "index", "remark", whole == mot ? "time" : "seconds"})
                for (size_t place = 0; place <= kept.size(); ++place) {
                    Columns more = kept;
                    more.insert(more.begin() + static_cast<ptrdiff_t>(place), {added, "7"});
                    check(more);
                }
        }
}

TEST(BoxHeaders, WhereFramesCountFromIsShownOrAskedFor) {
    EXPECT_THAT(parsed("frame,x,y,width,height,label,track\n5,100,50,30,60,car,2").warnings,
                ElementsAre(HasSubstr("frames are taken to count from 1")));
    for (const char* text : {"frame_from_0,left,top,w,h\n4,100,50,30,60", "4,0.16,100,50,30,60,1,car,,0",
                             "frame_from_1,time,x,y,width,height,interpolated\n5,0.16,100,50,30,60,0"})
        expect_the_box(parsed(text), text);
    EXPECT_EQ(parsed("frame,left,top,w,h\n4,100,50,30,60\n0,1,1,9,9").at(4).size(), 1);
    EXPECT_EQ(parsed("frame,time,x,y,width,height\n1,0,1,1,9,9").at(0).size(), 1);
}

TEST(BoxFiles, WhateverWeWriteWeReadBack) {
    for (const std::string& label : std::vector<std::string>{
             "a,b", "a;b\tc", "5\" disk", "\"", "two\nlines\r\n# more", " padded ", "=1+1", "'=1", "'quoted'",
             "\ttab", "12", "NA", std::string(40, '['), "größer"})
        for (const std::string name : {"r.csv", "r.jsonl", "r.txt"}) {
            Frame frame(std::make_shared<SourceFrame>(SourceFrame{.index = 3}));
            frame.detections = {{{-1.5, 2, 0.001, 4}, -2, label, 0, true}, {{1, 2, 3, 4}, 1, "next"}};
            const std::string text = written_by(*find_sink_type(name, Content::results), name, {frame});
            const BoxFile file = parsed(text);
            ASSERT_EQ(file.at(3).size(), 2) << text;
            EXPECT_EQ(file.at(3)[0].box, (Box{-1.5, 2, 0.01, 4}));
            EXPECT_EQ(file.at(3)[0].label, name == "r.txt" ? "" : label);
            EXPECT_THAT(file.warnings, IsEmpty()) << text;
        }
}

TEST(BoxFiles, TwoImportsWithTheSameIdsGiveResultsThatCanBeImported) {
    const Scratch folder;
    folder.write("b.txt", "1,7,10,20,30,60,1\n");
    const std::string process = "framelane process $SAMPLE -q --frames 1 -p import=file=";
    EXPECT_EQ(shell(folder, process + "b.txt,import=file=b.txt --results r.txt && " + process + "r.txt").err,
              "");
}

TEST(BoxFiles, ThoseThatCannotBelongToTheVideoGetAWarning) {
    const Scratch folder;
    const auto said = [&](const std::string& rows, const std::string& options = "") {
        folder.write("b.txt", rows);
        const Outcome outcome = shell(folder,
                                      "framelane process --input-format lavfi testsrc2=s=64x48:d=2 --live "
                                      "off -q -p import=file=b.txt " +
                                          options);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.err;
    };
    EXPECT_THAT(said(""), HasSubstr("b.txt: there is no box in it"));
    EXPECT_THAT(said("50,1,0.3,0.2,0.2,0.5"), HasSubstr("fractions"));
    EXPECT_THAT(said("50,1,100,90,30,60"), HasSubstr("1 of its 1 boxes lie outside the picture of 64x48"));
    EXPECT_THAT(said("5,1,10,10,20,20"), HasSubstr("it ends after 5 of 50 frames"));
    EXPECT_THAT(said("100,1,10,10,20,20"), HasSubstr("it goes on for 100 frames, but the input has 50"));
    EXPECT_THAT(said("a,b,c,d,e,f\n50,1,10,10,20,20"), HasSubstr("read as MOT"));
    EXPECT_EQ(said("40,1,10,10,20,20"), "");
    EXPECT_EQ(said("5,1,10,10,20,20", "--frames 8"), "");
    EXPECT_EQ(said("100,1,10,10,20,20", "--end 1"), "");
}

TEST(BoxFiles, JsonLinesSayExactlyWhereTheyEnd) {
    const BoxFile file = parsed(R"({"frame":0,"detections":[{"x":1,"y":1,"width":9,"height":9}]})"
                                "\n"
                                R"({"frame":89,"detections":[]})");
    EXPECT_EQ(labels::misfit_of_length(file, 89, true), "");
    EXPECT_THAT(labels::misfit_of_length(file, 99, true), HasSubstr("it ends after 90 frames"));
}

TEST(BoxFiles, EachInputOfABatchImportsItsOwn) {
    const Scratch folder;
    folder.write("boxes/a.txt", "1,-1,11,20,30,60,1\n");
    folder.write("boxes/b.txt", "1,-1,22,20,30,60,1\n");
    const Outcome outcome =
        shell(folder,
              "for name in a b c; do ln -s $SAMPLE $name.mp4; done; framelane process *.mp4 "
              "--frames 1 -p import=file=boxes/{name}.txt --results {name}.txt");
    EXPECT_THAT(outcome.err, HasSubstr("error: c.mp4: import: boxes/c.txt: No such file"));
    EXPECT_THAT(folder.read("a.txt"), testing::StartsWith("1,-1,11,"));
    EXPECT_THAT(folder.read("b.txt"), testing::StartsWith("1,-1,22,"));
}

}  // namespace
}  // namespace framelane::test
