// Getting models from a server on loopback, and the runtime through pip from a folder.
#include "pipeline/run/fetch/fetch.hpp"
#include <fmt/format.h>
#include <csignal>
#include "pipeline/libav/digest.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/onnx_writer.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* bare_machine =
    "unset FRAMELANE_MODELS FRAMELANE_ONNXRUNTIME FRAMELANE_FETCH_RUNTIME; export XDG_DATA_HOME=$PWD/data "
    "no_proxy=127.0.0.1; ";

std::string http_answer(const std::string& body, size_t stated_length) {
    return fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", stated_length, body);
}

TEST(Downloads, OnlyTheWholeAndRightFileIsKept) {
    const LoopbackServer server([](const std::string& path, const LoopbackServer::Send& send) {
        const std::map<std::string, std::string> answers{
            {"/moved",
             "HTTP/1.1 302 Found\r\nLocation: /right\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"},
            {"/right", http_answer("abc", 3)},
            {"/other", http_answer("abd", 3)},
            {"/long", http_answer("abcdef", 6)},
            {"/cut", http_answer("ab", 3)},
            {"/gone", "HTTP/1.1 404 Not Found\r\n\r\n"}};
        send(answers.at(path));
    });
    const Scratch folder;
    const auto download = [&](const std::string& path) {
        return error_of(
            [&] { fetch::download({"m", server.url(path), sha256_of("abc"), 3}, folder / "m.onnx", {}); });
    };
    EXPECT_EQ(sha256_of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    EXPECT_THAT(download("/other"), HasSubstr("SHA-256"));
    EXPECT_THAT(download("/long"), HasSubstr("SHA-256"));
    EXPECT_NE(download("/cut"), "no error");
    EXPECT_THAT(download("/gone"), HasSubstr("404"));
    EXPECT_THAT(folder.listing(), testing::IsEmpty());
    EXPECT_EQ(download("/moved"), "no error");
    EXPECT_EQ(folder.read("m.onnx"), "abc");
}

TEST(Downloads, WithoutANetworkTheErrorSaysWhatToPutWhere) {
    const Scratch folder;
    const LoopbackServer silent([](int /*connection*/) { return ""; });
    const std::string command = "exec framelane process $SAMPLE --backend cpu --preset hide-faces -o out.mp4";
    const auto with_mirror = [&](int port) {
        return fmt::format("{}FRAMELANE_MIRROR=http://127.0.0.1:{} {}", bare_machine, port, command);
    };
    for (const std::string& attempt :
         {with_mirror(LoopbackServer::free_port()), with_mirror(silent.port()) + " --offline"}) {
        const Outcome outcome = shell(folder, attempt);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("centerface.onnx"), HasSubstr("data/framelane/models")));
    }
    EXPECT_EQ(silent.connections(), 0);

    Process stuck(folder, with_mirror(silent.port()));
    ASSERT_TRUE(eventually([&] { return silent.connections() > 0; }));
    stuck.signal(SIGINT);
    EXPECT_EQ(stuck.wait().status, 130);
    EXPECT_THAT(folder.listing(), ElementsAre("data", "data/framelane", "data/framelane/models",
                                              "data/framelane/models/.lock"));
}

TEST(Downloads, TwoRunsAtOnceFetchAModelOnceAndADamagedOneIsFetchedAgain) {
    SKIP_WITHOUT_NETWORKS();
    const Scratch folder;
    copy_file(inference::model_file("yunet"), folder / "published");
    const std::string model = folder.read("published");
    const LoopbackServer server([&](int /*connection*/) {
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        return http_answer(model, model.size());
    });
    const std::string command = fmt::format(
        "{}FRAMELANE_ONNXRUNTIME='{}' FRAMELANE_MIRROR={} framelane process $SAMPLE --frames 1 --backend cpu "
        "-p detect=model=yunet",
        bare_machine, inference::find_runtime().value().string(), server.url("/"));
    Process first(folder, command);
    EXPECT_EQ(shell(folder, command).status, 0);
    EXPECT_EQ(first.wait().status, 0);
    EXPECT_EQ(server.connections(), 1);

    folder.write("data/framelane/models/face_detection_yunet_2023mar.onnx", "half");
    EXPECT_EQ(shell(folder, command).status, 0);
    EXPECT_EQ(server.connections(), 2);
}

/// The real pip, with a stand-in for the runtime's wheel.
class RuntimeDownload : public testing::Test {
protected:
    void SetUp() override {
        if (shell(folder, "python3 -m pip --version").status != 0) GTEST_SKIP() << "there is no pip";
        const std::string info = "wheel/onnxruntime-1.32.0.dist-info/";
        folder.write("wheel/onnxruntime/capi/libonnxruntime.so.1", "");
        folder.write(info + "METADATA",
                     "Metadata-Version: 2.1\nName: onnxruntime\nVersion: 1.32.0\nRequires-Python: >=3.99\n");
        folder.write(info + "WHEEL", "Wheel-Version: 1.0\nTag: cp312-cp312-manylinux_2_28_x86_64\n");
        ASSERT_EQ(
            shell(folder,
                  "python3 -m zipfile -c onnxruntime-1.32.0-cp312-cp312-manylinux_2_28_x86_64.whl wheel/*")
                .status,
            0);
    }

    std::string from_folder() const { return prefix + "export PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD; "; }
    std::string from_index(int port) const {
        return fmt::format("{}export PIP_INDEX_URL=http://me:hushhush@127.0.0.1:{}/simple; ", prefix, port);
    }
    bool is_installed() const { return exists(installed / "onnxruntime/capi/libonnxruntime.so.1"); }

    Scratch folder;
    std::string prefix = bare_machine + std::string("unset ${!PIP_*}; export PIP_CONFIG_FILE=/dev/null; ");
    std::string fetch = "exec framelane fetch onnxruntime --backend cpu";
    std::filesystem::path installed = folder / "data/framelane/onnxruntime/cpu";
};

TEST_F(RuntimeDownload, ItComesOnlyWhenAskedFor) {
    const std::string process = "framelane process $SAMPLE --backend cpu --frames 1 -p ";
    folder.write("own.onnx", small_detector("Relu", 1));
    EXPECT_THAT(shell(folder, from_folder() + process + "detect=model=own.onnx").err,
                HasSubstr("run 'framelane fetch onnxruntime'"));
    EXPECT_EQ(shell(folder, from_folder() + "FRAMELANE_FETCH_RUNTIME=1 " + process + "hog").status, 0);
    EXPECT_THAT(shell(folder, from_folder() + fetch + " --offline").err, HasSubstr(installed.string()));
    EXPECT_FALSE(exists(installed));

    EXPECT_THAT(
        shell(folder, from_folder() + "FRAMELANE_FETCH_RUNTIME=1 " + process + "detect=model=own.onnx").err,
        HasSubstr("cannot load ONNX Runtime"));  // The stand-in's library is empty.
    EXPECT_TRUE(is_installed());
}

TEST_F(RuntimeDownload, AnInterruptLeavesNothing) {
    const LoopbackServer silent([](int /*connection*/) { return ""; });
    Process slow(folder, from_index(silent.port()) + fetch);
    ASSERT_TRUE(eventually([&] { return silent.connections() > 0; })) << slow.err();
    slow.signal(SIGTERM);
    EXPECT_EQ(slow.wait().status, 130);
    EXPECT_EQ(shell(folder, "ls -A data/framelane/onnxruntime").out, ".lock\n");
}

TEST_F(RuntimeDownload, ItWorksHoweverPipIsSetUp) {
    for (const std::string setting :
         {"export PIP_USER=1 PIP_REQUIRE_VIRTUALENV=true PIP_PREFIX=$PWD/prefix PIP_ROOT=$PWD/root; ",
          "python3 -m venv --without-pip bare && source bare/bin/activate; "}) {
        const Outcome outcome = shell(folder, fmt::format("{}{}{}", from_folder(), setting, fetch));
        EXPECT_TRUE(is_installed()) << setting << outcome.err;
        remove_all(installed);
    }
}

TEST_F(RuntimeDownload, AnIndexThatIsAwayIsToldFromOneThatLacksTheWheel) {
    const auto answering = [](int status) {
        return [=](int /*connection*/) { return fmt::format("HTTP/1.0 {} X\r\n\r\n", status); };
    };
    const LoopbackServer failing(answering(503)), empty(answering(404));
    for (const int port : {LoopbackServer::free_port(), failing.port()})
        EXPECT_THAT(shell(folder, from_index(port) + fetch).err,
                    AllOf(HasSubstr("cannot reach its package index"), HasSubstr("onnxruntime=="),
                          testing::Not(HasSubstr("hushhush"))));
    EXPECT_THAT(shell(folder, from_index(empty.port()) + fetch).err, HasSubstr("No matching distribution"));
    EXPECT_FALSE(exists(installed));
}

TEST(RuntimeChoice, ItHasCodeForEveryCard) {
    const auto runtime_for = [](int driver_cuda, int first_card, int second_card) {
        return inference::runtime_for(driver_cuda, {{"", first_card}, {"", second_card}});
    };
    for (const int card : {75, 80, 86, 89, 90, 120}) EXPECT_EQ(runtime_for(13, 90, card), 13) << card;
    for (const int card : {100, 103, 121, 130}) EXPECT_EQ(runtime_for(13, 90, card), 12) << card;
    EXPECT_EQ(runtime_for(14, 90, 90), 13);
    EXPECT_EQ(runtime_for(12, 90, 90), 12);
    EXPECT_EQ(runtime_for(11, 90, 90), inference::cpu_runtime);
}

}  // namespace
}  // namespace framelane::test
