// Labels as COCO, YOLO, VOC and MOT16 have them, and folders of pictures as one input.
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include "pipeline/labels/dataset.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Picture b has a person and a dog, and picture a has a person. The results miss the dog, and come in
/// another order.
class Datasets : public testing::Test {
protected:
    void SetUp() override {
        shell(folder, "mkdir -p set/labels/val set/labels/train voc gt");
        folder.write(
            "r.jsonl",
            results_line(0, "b.png",
                         R"({"x":10,"y":20,"width":40,"height":60,"score":0.9,"label":"person"})") +
                results_line(0, "a.v2.jpg",
                             R"({"x":100,"y":0,"width":50,"height":50,"score":0.8,"label":"person"},)"
                             R"({"x":0,"y":0,"width":9,"height":9,"score":1,"label":"kite"})"));
    }

    static std::string results_line(int frame, const std::string& file, const std::string& boxes) {
        return fmt::format(R"({{"frame":{},"width":200,"height":100,"file":"{}","detections":[{}]}})"
                           "\n",
                           frame, file, boxes);
    }

    void write_coco(const std::string& further = "") const {
        folder.write("coco.json",
                     R"({"images":[{"id":7,"file_name":"C:\\set\\a.v2.jpg"},{"id":3,"file_name":"val/b.jpg"}],
            "categories":[{"id":1,"name":"Person"},{"id":18,"name":"dog"}],
            "annotations":[{"image_id":7,"category_id":1,"bbox":[100,0,50,50]},{"image_id":3,"category_id":1,"bbox":[10,20,40,60]},
                           {"image_id":3,"category_id":18,"bbox":[100,50,20,20],"iscrowd":0})" +
                         further + "]}");
    }

    json scores(const std::string& arguments) const {
        const Outcome outcome = shell(folder, "framelane eval --json " + arguments);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return json::parse(outcome.out, nullptr, false);
    }

    Scratch folder;
};

std::string voc_object(const std::string& name, int left, int top, int right, int bottom, int difficult = 0) {
    return fmt::format(
        "<object><name>{}</name><difficult>{}</difficult><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</"
        "xmax>"
        "<ymax>{}</ymax></bndbox></object>",
        name, difficult, left, top, right, bottom);
}

TEST_F(Datasets, EachFormatGivesTheSameScores) {
    write_coco();
    folder.write("set/data.yaml",
                 "\xEF\xBB\xBFpath: /another/machine\r\ntrain: images/train\r\nval: images/val\r\nnames: "
                 "[person, dog]\r\n");
    folder.write("set/labels/val/a.v2.txt", "0 0.5 0 0.75 0 0.75 0.5 0.5 0.5\r\n\r\n");
    folder.write("set/labels/val/b.txt", "0 0.15 0.5 0.2 0.6\n1  0.55 0.6 0.1 0.2 ");
    folder.write("set/labels/train/c.txt", "0 0.5 0.5 0.1 0.1");
    folder.write("voc/a.v2.xml", "<annotation><filename>stale.jpg</filename>" +
                                     voc_object("person", 101, 1, 150, 50) + "</annotation>");
    folder.write("voc/1.xml", "<annotation><filename>b.png</filename>" +
                                  voc_object("person", 11, 21, 50, 80) + voc_object("dog", 101, 51, 120, 70) +
                                  voc_object("person", 150, 1, 190, 50, 1) + "</annotation>");
    const json expected = scores("coco.json r.jsonl");
    EXPECT_EQ(expected["ap50"], 0.5);
    EXPECT_EQ(expected["classes"]["dog"]["ap50"], 0);
    for (const std::string labels : {"set/data.yaml", "set", "set/labels/val", "voc"}) {
        const json own = scores(labels + " r.jsonl");
        for (const char* key : {"frames", "gt_boxes", "ap50", "best_f1"})
            EXPECT_EQ(own[key], expected[key]) << labels << " " << key;
        EXPECT_EQ(own["classes"]["person"]["ap50"], 1) << labels;
        EXPECT_EQ(scores(labels + " r.jsonl --class person")["ap50"], 1) << labels;
    }
    EXPECT_THAT(
        shell(folder, "ln -s set/labels/val/b.txt p.svg; framelane eval set r.jsonl -y --plot p.svg").err,
        HasSubstr("input"));
}

TEST_F(Datasets, ClassesCountButAnUnnamedModelsFindsMatchAny) {
    write_coco();
    shell(folder,
          "sed s/person/dog/g r.jsonl >dog.jsonl; sed 's/person/object/g; s/\"score\":1/\"score\":0.1/' "
          "r.jsonl >any.jsonl");
    EXPECT_EQ(scores("coco.json dog.jsonl")["ap50"], 0);
    EXPECT_EQ(scores("coco.json any.jsonl")["classes"]["Person"]["ap50"], 1);
    EXPECT_THAT(shell(folder, "framelane eval coco.json r.jsonl --class dgo").err,
                HasSubstr("did you mean 'dog'"));
}

TEST_F(Datasets, ACrowdExcusesWhatLiesInIt) {
    shell(folder, "sed -i s/kite/person/ r.jsonl");
    write_coco();
    EXPECT_LT(scores("coco.json r.jsonl --class person")["ap50"], 0.7);
    write_coco(R"(,{"image_id":7,"category_id":1,"bbox":[0,0,90,90],"iscrowd":1})");
    EXPECT_EQ(scores("coco.json r.jsonl --class person")["ap50"], 1);
}

TEST_F(Datasets, WhatCannotBeBoundOrReadIsNamed) {
    write_coco();
    const auto said = [&](const std::string& making, const std::string& arguments) {
        return shell(folder, making + "; framelane eval " + arguments).err;
    };
    EXPECT_THAT(said("head -1 r.jsonl >one.jsonl", "coco.json one.jsonl"),
                HasSubstr("such as a.v2.jpg; their objects count as missed"));
    EXPECT_THAT(said("echo 1,-1,1,1,5,5,1 >r.txt", "coco.json r.txt"), HasSubstr("--sequence"));
    EXPECT_THAT(said("sed 's/\"file\":\"/&x/' r.jsonl >x.jsonl", "coco.json x.jsonl"),
                HasSubstr("for none of these pictures"));
    EXPECT_THAT(said("echo 0 50 50 20 20 >set/labels/val/b.txt", "set r.jsonl"),
                HasSubstr("b.txt:1: YOLO's boxes are fractions"));
    write_coco(R"(,{"image_id":9,"category_id":1,"bbox":[0,0,9,9]})");
    EXPECT_THAT(said("true", "coco.json r.jsonl"), HasSubstr("annotations[3]: there is no image 9"));
}

TEST_F(Datasets, Mot16sClassesAndVisibilityAreRespected) {
    // A pedestrian, one who is hidden, a reflection and a car.
    folder.write(
        "gt/gt.txt",
        "1,1,0,0,10,10,1,1,1\n1,2,20,0,10,10,1,1,0.1\n1,3,40,0,10,10,0,12,1\n1,4,60,0,10,10,0,3,1\n");
    folder.write("r.csv",
                 "frame,x,y,width,height,score,label\n0,40,0,10,10,0.9,person\n0,60,0,10,10,0.8,person\n0,0,"
                 "0,10,10,0.7,person\n");
    EXPECT_EQ(scores("gt/gt.txt r.csv")["ap50"], 0.25);
    EXPECT_EQ(scores("gt/gt.txt r.csv --min-visibility 0.5")["ap50"], 0.5);
    folder.write("gt/labels.txt", "ball\n");
    EXPECT_EQ(scores("gt/gt.txt r.csv")["classes"]["ball"]["ap50"], 0);
}

TEST(PictureFolders, AreOneInputInNaturalOrderWhoseFramesNameTheirFiles) {
    const Scratch folder;
    shell(folder, "mkdir in; echo damaged >in/3.jpg");
    FFMPEG(folder,
           "-i $SAMPLE -frames:v 1 -s 64x48 in/10.png -frames:v 1 -s 32x48 in/2.jpg -frames:v 2 -s 32x32 "
           "-start_number 4 f%d.png");
    const auto frames_of = [&](const std::string& input) {
        std::string text;
        for (const std::string& line :
             lines_of(shell(folder, "framelane process -p stats --results - " + input).out)) {
            const json frame = json::parse(line);
            text += fmt::format("{} {} {};", frame["frame"].dump(), frame.value("file", json()).dump(),
                                frame["width"].dump());
        }
        return text;
    };
    EXPECT_EQ(frames_of("in --sequence"), R"(0 "2.jpg" 32;2 "10.png" 64;)");
    EXPECT_EQ(frames_of("in --sequence --start 0.04"), R"(2 "10.png" 64;)");
    EXPECT_EQ(frames_of("in/10.png"), R"(0 "10.png" 64;)");
    EXPECT_EQ(frames_of("f%d.png"), R"(0 "f4.png" 32;1 "f5.png" 32;)");
    EXPECT_EQ(frames_of("$SAMPLE --frames 1"), "0 null 768;");
    EXPECT_THAT(shell(folder, "framelane process in --sequence -p stats").err, HasSubstr("3.jpg"));
    EXPECT_THAT(shell(folder, "framelane process in/2.jpg -p stats@file --results -").out,
                testing::Not(HasSubstr("2.jpg")));
    EXPECT_THAT(shell(folder, "framelane process in --sequence -p stats -y -o in/%d.png").err,
                HasSubstr("input"));
}

std::string first_label_of(const std::filesystem::path& set) {
    return labels::read_dataset(set).value().splits.at(0).pictures.at(0).boxes.at(0).label;
}

TEST(SavedLabels, ASetTakesItsNamesOnlyFromItsOwnFiles) {
    const Scratch folder;
    folder.write("street/labels/val/a.txt", "1 0.5 0.5 0.2 0.2\n0 0.5 0.5 0.2 0.2\n");
    folder.write("street/images/val/a.jpg", "");
    folder.write("helmets/images/val/b.jpg", "");
    folder.write("helmets.yaml", "path: helmets\nval: images/val\nnames: [helmet, head]\n");
    folder.write("classes.txt", "cat\ndog\n");
    folder.write("ci.yml", "a: {{ x }}: y\n");
    EXPECT_EQ(first_label_of(folder / "street"), "1");
    folder.write("street/labels/val/classes.txt", "person\nbus\n");
    EXPECT_EQ(first_label_of(folder / "street"), "bus");
    folder.write("street.yaml", "path: street\nval: images/val\nnames: [person, car]\n");
    EXPECT_EQ(first_label_of(folder / "street"), "car");
}

TEST(SavedLabels, RoboflowsClientPutsTheSetsNameBeforeItsSplits) {
    const Scratch folder;
    folder.write("renamed/valid/labels/a.txt", "0 0.5 0.5 0.2 0.2\n");
    folder.write("renamed/test/labels/b.txt", "0 0.5 0.5 0.2 0.2\n");
    const auto file = folder.write("renamed/data.yaml",
                                   "names: [helmet]\nval: helmets-1/valid/images\ntest: ../test/images\n");
    EXPECT_EQ(labels::read_dataset(file).value().splits.size(), 2U);
}

TEST(SavedLabels, CocoIsReadAsScriptsWriteIt) {
    const labels::Dataset set = labels::parse_coco(
        R"({"images": [{"id": 1152921504606846977, "file_name": "NaN \" Infinity.jpg"}, {"id": 1152921504606846978, "file_name": "b.jpg"}],
            "annotations": [{"image_id": 1152921504606846977, "bbox": [0.25, 0.5, 0.5, 0.25], "area": NaN, "depth": -Infinity},
                            {"image_id": 1152921504606846978, "bbox": []}]})",
        "c.json");
    const labels::LabelledPicture& picture = set.splits.at(0).pictures.at(0);
    EXPECT_EQ(picture.name, "NaN \" Infinity.jpg");
    EXPECT_EQ(picture.boxes_for({100, 80}).at(0).box, (Box{25, 40, 50, 20}));
    EXPECT_EQ(set.warnings.size(), 2U);
}

TEST(SavedLabels, ImportReadsMotsClassesAndNamesXml) {
    const Scratch folder;
    folder.write("gt/labels.txt", "car\nplate\n");
    EXPECT_EQ(labels::read_box_file(folder.write("gt/gt.txt", "1,1,10,10,80,40,1,2,1.0\n")).at(0).at(0).label,
              "plate");
    EXPECT_THAT(error_of([] { labels::parse_box_file("<?xml version=\"1.0\"?>\n<annotations/>", "a"); }),
                testing::HasSubstr("this is XML"));
}

}  // namespace
}  // namespace framelane::test
