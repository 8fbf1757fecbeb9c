// `import` with the labels of stills, and with fields that only the user knows.
#include "pipeline/labels/box_file.hpp"
#include "tests/support/walks.hpp"

namespace framelane::test {
namespace {

using testing::HasSubstr;

TEST(Importing, OwnFieldsGoThroughTrackIntoTheResults) {
    const Scratch folder;
    folder.write("a.csv", "frame_from_0,x,y,w,h,plate,speed\n0,10,10,50,50,007,12.5\n1,12,10,50,50,12E3,\n");
    const std::string command = "framelane process $SAMPLE -q --frames 2 --results - -p import=file=";
    const Outcome first = shell(folder, command + "a.csv,track=confirm=1");
    const auto frames = json_lines(first.out);
    ASSERT_EQ(frames.size(), 2) << first.err;
    EXPECT_EQ(frames[0]["detections"][0]["plate"], "007");
    EXPECT_EQ(frames[0]["detections"][0]["speed"], 12.5);
    EXPECT_EQ(frames[1]["detections"][0]["plate"], "12E3");
    EXPECT_FALSE(frames[1]["detections"][0].contains("speed"));
    folder.write("b.jsonl", first.out);
    EXPECT_EQ(json_lines(shell(folder, command + "b.jsonl").out).at(0)["detections"],
              frames[0]["detections"]);
    EXPECT_THAT(
        shell(folder, "framelane process $SAMPLE --frames 2 --results c.csv -p import=file=b.jsonl").err,
        HasSubstr("JSON Lines keep them"));
}

TEST(Importing, AClassSurvivesBlanksAndATrackersNumberIsNotMots) {
    const auto only_box = [](const std::string& text) {
        return labels::parse_box_file(text, "f", labels::MotMarks{}).at(0).at(0);
    };
    EXPECT_EQ(
        only_box(R"({"frame":0,"detections":[{"x":1,"y":2,"width":3,"height":4,"label":" car "}]})").label,
        "car");
    EXPECT_EQ(only_box("1,1,10,20,30,40,1,3,\n").label, "car");
    const Detection tracked = only_box("1,1,10,20,30,40,0.83,2,-1\n");
    EXPECT_EQ(tracked.label, "");
    EXPECT_EQ(tracked.score, 0.83);
}

TEST(Importing, StillsGetTheirLabelsFromCocoYoloAndVoc) {
    const Scratch folder;
    ASSERT_EQ(shell(folder, "mkdir -p yolo/images yolo/labels voc").status, 0);
    FFMPEG(folder, "-f lavfi -i color=s=200x100 -frames:v 2 yolo/images/%d.png");
    folder.write("yolo/classes.txt", "dog\n");
    folder.write("yolo/labels/1.txt", "0 0.2 0.4 0.2 0.4\n");
    folder.write("coco.json",
                 R"({"images":[{"id":1,"file_name":"1.jpg"}],"categories":[{"id":1,"name":"dog"}],
                                  "annotations":[{"image_id":1,"category_id":1,"bbox":[20,20,40,40]}]})");
    folder.write(
        "voc/1.xml",
        "<annotation><filename>1.png</filename><object><name>dog</name><bndbox><xmin>20</xmin><ymin>20</ymin>"
        "<xmax>60</xmax><ymax>60</ymax></bndbox></object></annotation>");
    for (const std::string set : {"yolo", "coco.json", "voc"}) {
        const Outcome outcome =
            shell(folder, "framelane process yolo/images/1.png -q --results - -p import=file=" + set);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        const nlohmann::json found = json_lines(outcome.out).at(0)["detections"].at(0);
        EXPECT_EQ(found["label"], "dog");
        // VOC counts its pixels from 1.
        EXPECT_NEAR(found["x"].get<double>(), 20, set == "voc" ? 1 : 0);
        EXPECT_NEAR(found["height"].get<double>(), 40, set == "voc" ? 1 : 0);
    }
    const Outcome unlisted =
        shell(folder, "framelane process yolo/images/2.png -o out.png -p import=file=coco.json,redact");
    EXPECT_EQ(unlisted.status, 1);
    EXPECT_THAT(unlisted.err, HasSubstr("does not list 2.png"));
    EXPECT_THAT(shell(folder, "framelane process $SAMPLE -p import=file=coco.json").err,
                HasSubstr("this input is no still"));
}

}  // namespace
}  // namespace framelane::test
