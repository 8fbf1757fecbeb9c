// However a run's inputs and outputs are spelled or reached, no file that it reads changes.
#include <fmt/format.h>

#include <random>

#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

namespace fs = std::filesystem;

/// A way to name an input, and the files that it stands for.
struct Reading {
    std::string arguments;
    std::vector<std::string> files;
};

/// A folder of footage with links into it, and random ways to name its files.
class Maze {
public:
    Maze(const Scratch& footage, unsigned seed) : random_(seed) {
        copy(footage.path(), folder.path(), fs::copy_options::recursive);
        create_directories(folder / "deep/er");
        create_directory_symlink("clips", folder / "shortcut");
        create_directory_symlink("deep/er", folder / "down");
    }

    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[random_() % choices.size()];
    }

    /// Only an output can go through folders that do not exist yet.
    std::string spell(std::string name, bool is_output) {
        for (auto steps = random_() % 3; steps > 0 && !name.starts_with('/'); --steps) {
            const std::string fresh = fmt::format("n{}", ++names_);
            const std::string alias = fresh + fs::path(name).extension().string();
            switch (random_() % (is_output ? 9 : 6)) {
                case 0: name.insert(0, "./deep//../"); break;
                case 1: name.insert(0, "down/../../"); break;
                case 2: name.insert(0, "shortcut/../"); break;
                case 3: name = folder / name; break;
                case 4:
                    create_symlink(name, folder / alias);
                    name = alias;
                    break;
                case 5:
                    if (!exists(folder / name)) break;
                    create_hard_link(canonical(folder / name), folder / alias);
                    name = alias;
                    break;
                case 6: name.insert(0, fresh + "/../"); break;
                case 7: name.insert(0, fresh + "/more/../../"); break;
                default: name.insert(0, fresh + "/../down/../../");
            }
        }
        return name;
    }

    Reading pick_reading() {
        const std::vector<std::string> both{"clips/a.ts", "clips/b.ts"};
        const std::string a = spell(both[0], false);
        const std::string b = spell(both[1], false);
        folder.write("list.ffconcat", "ffconcat version 1.0\nfile clips/a.ts\nfile shortcut/b.ts\n");
        folder.write("nested.ffconcat", "ffconcat version 1.0\nfile list.ffconcat\n");
        folder.write("list.m3u8",
                     fmt::format("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXTINF:1,\n{}\n"
                                 "#EXT-X-ENDLIST\n",
                                 a, b));
        return pick<Reading>({{a, {both[0]}},
                              {"- <" + a, {both[0]}},
                              {"list.ffconcat", both},
                              {"nested.ffconcat", both},
                              {"list.m3u8", both},
                              {"--input-format lavfi movie=" + b, {both[1]}},
                              {"stills/%d.png", {"stills/1.png", "stills/2.png"}},
                              {a + " " + b, both},
                              {"shortcut", both}});
    }

    Scratch folder;

private:
    std::mt19937 random_;
    int names_ = 0;
};

class SpelledPaths : public testing::Test {
protected:
    void SetUp() override {
        create_directory(footage / "clips");
        create_directory(footage / "stills");
        FFMPEG(footage,
               "-f lavfi -i testsrc2=s=64x48:d=0.08 -c:v mpeg2video clips/a.ts -c:v mpeg2video clips/b.ts "
               "stills/%d.png");
        footage.write("boxes.txt", "1,1,10,10,20,20,1\n");
    }

    /// The option that writes to `file`. A batch gets there through the folder of its first input's number.
    static std::string output_onto(Maze& maze, const std::string& file, bool is_batch) {
        std::string name = maze.spell(file, true);
        if (file.ends_with(".png") && maze.pick<bool>({false, true})) name = "new/../stills/%d.png";
        if (is_batch) {
            const std::string extension = fs::path(name).extension();
            create_symlink(name, maze.folder / ("out1" + extension));
            name = "new/../out{number}" + extension;
        }
        const std::string option =
            maze.pick<std::string>({"--summary", file.ends_with(".txt") ? "--results" : "-o"});
        return fmt::format("{} '{}'", name.ends_with("%d.png") ? "-o" : option, name);
    }

    Scratch footage;
};

TEST_F(SpelledPaths, NoFileThatIsReadEverChanges) {
    for (unsigned seed = 0; seed < 80; ++seed) {
        Maze maze(footage, seed);
        Reading reading = maze.pick_reading();
        reading.files.emplace_back("boxes.txt");
        const bool is_batch =
            reading.arguments == "shortcut" ||
            (!reading.arguments.starts_with('-') && reading.arguments.find(' ') != std::string::npos);
        const bool aims_at_input = seed % 5 != 0;
        const std::string boxes = maze.spell("boxes.txt", false);
        const std::string output =
            output_onto(maze, aims_at_input ? maze.pick(reading.files) : "free.txt", is_batch);
        const std::string command =
            fmt::format("framelane process {} --backend cpu -p import=file={} {} {}", reading.arguments,
                        boxes, maze.pick<std::string>({"-y", "--resume", "--refresh", ""}), output);
        SCOPED_TRACE(fmt::format("seed {}: {}", seed, command));

        const Outcome outcome = shell(maze.folder, command);
        for (const std::string& file : reading.files)
            ASSERT_TRUE(maze.folder.read(file) == footage.read(file)) << file;
        if (aims_at_input) {
            EXPECT_EQ(outcome.status, 2);
            EXPECT_THAT(outcome.err, testing::HasSubstr("is an input"));
        } else if (outcome.status != 0) {
            // A link that leads through a missing folder is broken, and no program can write through it.
            EXPECT_THAT(outcome.err, testing::ContainsRegex("No such file or directory|out1.txt exists"));
        } else {
            EXPECT_NE(maze.folder.read("free.txt"), "");
        }
    }
}

}  // namespace
}  // namespace framelane::test
