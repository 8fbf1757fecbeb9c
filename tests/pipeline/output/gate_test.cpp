// What a chain hides is in nothing that a run writes. Each registered kind of sink takes part.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>
#include <thread>

#include "pipeline/chain/preset.hpp"
#include "pipeline/output/gate.hpp"
#include "pipeline/run/batch/plan.hpp"
#include "pipeline/run/headless/run.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/marks.hpp"
#include "tests/support/misses.hpp"

namespace framelane::test {
namespace {

using testing::Contains;
using testing::StartsWith;

/// Takes what is sent to an address, and leaves it in the folder `out`.
class Capture {
public:
    /// It knows one scheme of each kind of sink.
    static bool takes(std::string_view scheme) {
        return scheme == "udp://" || scheme == "http://" || scheme == "mqtt://";
    }

    Capture(const Scratch& folder, std::string_view scheme) : folder_(folder) {
        int port = LoopbackServer::free_port();
        if (scheme == "http://") {
            port = hook_.emplace([](int /*connection*/) { return "HTTP/1.0 204 X\r\n\r\n"; }).port();
        } else if (scheme == "udp://") {
            listen(fmt::format(
                "exec python3 -uc \"import socket, sys\ns = socket.socket(type=socket.SOCK_DGRAM)\n"
                "s.bind(('127.0.0.1', {}))\nprint('running', file=sys.stderr)\n"
                "while True: sys.stdout.buffer.write(s.recv(65536))\" >out/sent.ts",
                port));
        } else {
            folder.write("broker.conf", fmt::format("listener {} 127.0.0.1\nallow_anonymous true\n", port));
            listen("PATH=$PATH:/usr/sbin exec mosquitto -c broker.conf");
            subscriber_.emplace(
                folder, fmt::format("exec mosquitto_sub -h 127.0.0.1 -p {} -t '#' >out/sent.log", port));
            EXPECT_TRUE(eventually([&] { return server_->err().find("New client") != std::string::npos; }));
        }
        address = fmt::format("{}127.0.0.1:{}{}", scheme, port, scheme == "udp://" ? "" : "/in");
    }

    void finish() const {
        if (hook_) folder_.write("out/sent.log", fmt::format("{}", fmt::join(hook_->requests(), "")));
    }

    std::string address;

private:
    void listen(const std::string& command) {
        server_.emplace(folder_, command);
        EXPECT_TRUE(eventually([&] { return server_->err().find("running") != std::string::npos; }))
            << server_->err();
    }

    const Scratch& folder_;
    std::optional<LoopbackServer> hook_;
    std::optional<Process> server_, subscriber_;
};

bool is_evidence(const SinkType& type) {
    return SinkSettings{.content = type.content}.is_evidence();
}

class Gated : public BackendTest {
protected:
    void SetUp() override {
        BackendTest::SetUp();
        if (!IsSkipped()) MarkedVideo::make(folder);
    }

    template <class T = std::string>
    T any_of(const std::vector<T>& choices) {
        return choices[random() % choices.size()];
    }

    /// None of these dims a square so far that the search would miss it.
    std::string some_stages() {
        std::string stages;
        for (uint32_t left = random() % 3; left > 0; --left)
            stages += any_of({",gray", ",flip", ",rotate=angle=90", ",rotate=angle=8", ",crop=x=8:y=4",
                              ",resize=scale=1.5", ",gaussian=sigma=0.6", ",median", ",denoise", ",stats",
                              ",zone=polygon='100 0 190 0 190 100'"});
        return stages;
    }

    /// The person is detected, weakly or not, but for a few frames. Returns the chain up to `redact`.
    std::string finding(bool grows) {
        std::string rows;
        const double score = any_of<double>({0.3, 0.9});
        for (int frame = MarkedVideo::first_marked; frame < MarkedVideo::frames; ++frame) {
            const bool is_large = grows && frame >= MarkedVideo::first_enlarged;
            const Box box = rescaled(MarkedVideo::person, {2, 2}, is_large ? Size{3, 3} : Size{2, 2});
            if (frame % 3 == 0 || random() % 2 == 0)
                rows += fmt::format("{},-1,{},{},{},{},{}\n", frame + 1, box.x, box.y, box.width, box.height,
                                    score);
        }
        folder.write("boxes.txt", rows);
        return fmt::format("import=file={}{}{}{}", (folder / "boxes.txt").string(), some_stages(),
                           any_of({"", ",track", ",track=start_score=0.5", ",track,count"}),
                           any_of({"", ",source", ",zone"}));
    }

    /// The screen is hidden by a mask or a drawn box, and the tone by a mute.
    std::string edits(bool mutes) {
        const Box box = MarkedVideo::screen.grown(0.1);
        const std::string place = fmt::format("{}, {}, {}, {}", box.x, box.y, box.width, box.height);
        const Box large = rescaled(box, {2, 2}, {3, 3});
        std::string text = fmt::format("version = {}\n", any_of<int>({1, 2})) +
                           any_of({fmt::format("[[mask]]\nbox = [{}]\n", place),
                                   fmt::format("[[hide]]\nboxes = [[0, {0}], [59, {0}]]\n", place),
                                   fmt::format("[[mask]]\nbox = [{}, {}, {}, {}]\nsize = [288, 162]\n",
                                               large.x, large.y, large.width, large.height)});
        if (mutes)
            text += fmt::format("[[mute]]\nstart = {}\nend = {}\n", MarkedVideo::tone_start - 0.1,
                                MarkedVideo::tone_end + 0.1);
        return text;
    }

    /// Plans and runs it as the command does, and returns the marks that it has left anywhere.
    std::set<std::string> marks_after(RunSettings settings, const std::string& input, const SinkType& type,
                                      std::string_view extension, RunContext context = {}) {
        shell(folder, "rm -rf out cache; mkdir out cache");
        std::optional<Capture> capture;
        if (extension.ends_with("://")) capture.emplace(folder, extension);
        const std::string name = (type.numbers_files  ? "out/%d"
                                  : is_evidence(type) ? "out/a{time}"
                                                      : "out/a") +
                                 std::string(extension);
        settings.output.sinks.push_back({capture ? capture->address : (folder / name).string(),
                                         type.content,
                                         {{{"no_overlay", {"true"}}}}});
        settings.output.summary = folder / "out/summary.json";
        batch::Plan plan{std::move(settings), std::move(context)};
        batch::add_entries(plan, std::vector{(folder / input).string()});
        const batch::Entry& entry = plan.entries.at(0);
        if (entry.failure) std::rethrow_exception(entry.failure);
        EXPECT_TRUE(framelane::Run(plan.settings_of(entry), backend(), plan.context).wait().complete);
        if (capture) capture->finish();
        std::set<std::string> found = marks_in(folder, "out");
        found.merge(marks_in(folder, "cache"));
        return found;
    }

    void try_hiding(const SinkType& type, std::string_view extension, unsigned seed) {
        random.seed(seed);
        const bool grows = random() % 2 == 0;
        const bool begins_late = random() % 3 == 0;
        // A mute alone keeps the other side streams back, so some videos have no tone to mute, and the chain
        // has to.
        const bool mutes = random() % 2 == 0;
        const std::string input = fmt::format("{}{}.mkv", grows ? "both" : "steady", mutes ? "" : "-quiet");
        const std::string before =
            finding(grows) + (is_evidence(type) ? ",track@alarm=start_score=0:confirm=1,zone@all" : "");
        const std::string whole = before + ",redact=mode=" + any_of({"blur", "pixelate", "fill"}) +
                                  ":shape=" + any_of({"box", "ellipse"}) + some_stages();
        const std::string text = edits(mutes);
        SCOPED_TRACE(fmt::format("seed {}: {} to {}{}, with {}\n{}", seed, input, extension,
                                 begins_late ? ", hiding late" : "", whole, text));
        folder.write(input + ".edits.toml", text);

        RunSettings settings{.chain = parse_chain(begins_late ? before : whole)};
        if (random() % 2 == 0) settings.input.end = 3;  // A part takes an analysis, which is cached.
        // The report's picture is a median, and so has a mark only if most frames do.
        if (!begins_late && type.content == Content::report) settings.input.start = 1.5;
        RunContext context;
        if (begins_late) {
            save_preset(settings.chain, folder / "chain.toml");
            context.preset_watcher.emplace(ChainSpec{.preset = folder / "chain.toml"});
            save_preset(parse_chain(whole), folder / "chain.toml");
            // The watcher looks only now and then.
            context.on_frame = [](const Frame& frame, const Chain& /*chain*/) {
                if (!frame.is_redacted) std::this_thread::sleep_for(std::chrono::milliseconds(100));
            };
        }
        EXPECT_THAT(marks_after(settings, input, type, extension, context), testing::IsEmpty());
        if (is_evidence(type)) {
            EXPECT_THAT(folder.listing(), Contains(StartsWith("out/a0")));
        }
    }

    Scratch folder;
    CacheIn cache{folder};
    std::mt19937 random{1};
};

INSTANTIATE_TEST_SUITE_P(, Gated, testing::Values("cuda", "cpu"),
                         [](const auto& named) { return named.param; });

TEST_P(Gated, TheSearchFindsEachMarkWhereNothingIsHidden) {
    const auto marks = [&](const std::string& name, Content content) {
        const std::string extension = name.substr(name.find_first_of(".u"));
        return marks_after({{.start = 1.5}, parse_chain(finding(false) + ",source")}, "steady.mkv",
                           *find_sink_type(name, content), extension);
    };
    for (const std::string name : {"a.mp4", "a.mkv"})
        EXPECT_THAT(
            marks(name, Content::pictures),
            testing::ElementsAre("name in out/" + name, "square in out/" + name, "tone in out/" + name));
    EXPECT_THAT(marks("udp://", Content::pictures),
                testing::ElementsAre("square in out/sent.ts", "tone in out/sent.ts"));
    EXPECT_THAT(marks("a.png", Content::pictures), Contains("square in out/9.png"));
    EXPECT_THAT(marks("a.html", Content::report), Contains("square in out/a.html"));
    analysis_of(backend(), {.name = folder / "steady.mkv"},
                parse_chain(finding(false) + ",source,track=start_score=0"));
    EXPECT_THAT(marks_in(folder, "cache"), Contains(StartsWith("square in cache/")));
}

TEST_P(Gated, NoFileHasAMark) {
    unsigned seed = 0;
    for (const SinkType* type : sink_types())
        for (const std::string_view extension : type->extensions)
            for (int round = type->content == Content::pictures || type->content == Content::report ? 3 : 1;
                 round > 0; --round)
                if (!extension.ends_with("://")) try_hiding(*type, extension, ++seed);
}

TEST_P(Gated, NoReceiverGetsAMark) {
    if (shell(folder, "PATH=$PATH:/usr/sbin command -v mosquitto").status != 0) {
        ASSERT_EQ(std::getenv("FRAMELANE_REQUIRE_MQTT"), nullptr);
        GTEST_SKIP() << "mosquitto is not on the path";
    }
    unsigned seed = 100;
    for (const SinkType* type : sink_types()) {
        if (std::ranges::none_of(type->extensions,
                                 [](std::string_view kind) { return kind.ends_with("://"); }))
            continue;
        const auto scheme = std::ranges::find_if(type->extensions, Capture::takes);
        ASSERT_NE(scheme, type->extensions.end()) << "Capture has to learn " << type->extensions.front();
        for (int round = 0; round < 3; ++round) try_hiding(*type, *scheme, ++seed);
    }
}

TEST_P(Gated, TheReportShowsNobodyWhoIsMissedNowAndThen) {
    std::string rows;
    for (const Box& box : {MarkedVideo::person, MarkedVideo::screen})
        for (int frame = 31; frame < 40; ++frame)
            rows += fmt::format("{},-1,{},{},36,36,1\n", frame, box.x, box.y);
    const Chain chain =
        parse_chain(fmt::format("import=file={},redact=hold=0", folder.write("boxes.txt", rows).string()));
    EXPECT_THAT(marks_after({{.start = 1.5}, chain}, "steady.mkv", *find_sink_type("a.html", Content::report),
                            ".html"),
                testing::IsEmpty());
}

TEST_P(Gated, ADrawnBoxOfVersion1MayHaveEachKeyframeInItsOwnFramesPixels) {
    folder.write(
        "both.mkv.edits.toml",
        "[[mask]]\nbox = [20, 26, 44, 44]\n[[hide]]\nboxes = [[0, 116, 38, 44, 44], [59, 174, 57, 66, 66]]");
    EXPECT_THAT(marks_after({.chain = parse_chain("redact")}, "both.mkv",
                            *find_sink_type("a.png", Content::pictures), ".png"),
                testing::IsEmpty());
}

TEST_P(Gated, ARedactedFrameHasLostItsSource) {
    Frame frame = run_frames(backend(), after_detector({0}, "redact"), {scene({64, 48})}).at(0);
    const Log log;
    Gate({}, {}, log).pass(frame);
    EXPECT_THAT(error_of([&] { frame.restore_source(); }), testing::HasSubstr("may not be shown"));
    EXPECT_THAT(error_of([&] { frame.original(backend()); }), testing::HasSubstr("may not be shown"));
    EXPECT_THAT(error_of([&] { frame.original_frame(); }), testing::HasSubstr("may not be shown"));
    EXPECT_FALSE(std::get<Picture>(frame.source().pixels));
}

}  // namespace
}  // namespace framelane::test
