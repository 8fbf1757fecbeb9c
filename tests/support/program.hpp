// Running the real program, and others, in a folder of their own.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace framelane::test {

/// Removed with everything in it when the test ends.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
    std::filesystem::path write(const std::string& name, std::string_view content) const;
    std::string read(const std::string& name) const;
    /// Every file and folder below it, sorted.
    std::vector<std::string> listing() const;

private:
    std::filesystem::path path_;
};

struct Outcome {
    int status = 0;  ///< 128 plus the signal, if one ended it.
    std::string out, err;
};

/// A shell command, started in `folder` with `framelane` on its path and `$SAMPLE` naming the sample clip.
/// Begin it with `exec` for signals to reach the program. It is killed if it is still running at the end.
class Process {
public:
    Process(const Scratch& folder, const std::string& command);
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    void signal(int number) const;
    Outcome wait();
    std::string out() const { return logs_.read("out"); }
    std::string err() const { return logs_.read("err"); }

private:
    Scratch logs_;
    pid_t id_ = 0;
};

inline Outcome shell(const Scratch& folder, const std::string& command) {
    return Process(folder, command).wait();
}

/// A library that takes the place of hardware, by its path below the build of tests/stand_ins.
std::filesystem::path stand_in(const std::string& library);

/// Polls until `condition` holds. Returns false after `patience`.
bool eventually(const std::function<bool()>& condition,
                std::chrono::milliseconds patience = std::chrono::seconds(30));

std::vector<std::string> lines_of(const std::string& text);

/// Whether FFmpeg was built with a part, as `ffmpeg -filters`, `-encoders`, `-decoders`, `-muxers` or
/// `-demuxers` lists it. `name` is a regular expression.
bool ffmpeg_has(const std::string& kind, const std::string& name);
bool ffmpeg_has_protocol(const std::string& name);

/// Fails the test if ffmpeg fails, or skips it if ffmpeg was built without a part that is needed.
void make_with_ffmpeg(const Scratch& folder, const std::string& arguments);

}  // namespace framelane::test

#define FFMPEG(folder, arguments)                                                   \
    do {                                                                            \
        framelane::test::make_with_ffmpeg(folder, arguments);                       \
        if (testing::Test::IsSkipped() || testing::Test::HasFatalFailure()) return; \
    } while (false)

#define SKIP_WITHOUT(kind, name) \
    if (!framelane::test::ffmpeg_has(kind, name)) GTEST_SKIP() << "this FFmpeg lacks " << (name)
