// Getting models from a server on loopback, and the runtime from a stand-in for pip.
#include "pipeline/run/fetch/fetch.hpp"
#include <fmt/format.h>
#include <csignal>
#include "pipeline/libav/digest.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/networks.hpp"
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
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("face_detection_yunet_2023mar.onnx"),
                                       HasSubstr("data/framelane/models")));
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
    copy_file(neural::model_file("yunet"), folder / "published");
    const std::string model = folder.read("published");
    const LoopbackServer server([&](int /*connection*/) {
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        return http_answer(model, model.size());
    });
    const std::string command = fmt::format(
        "{}FRAMELANE_ONNXRUNTIME='{}' FRAMELANE_MIRROR={} framelane process $SAMPLE --frames 1 --backend cpu "
        "-p detect=model=yunet",
        bare_machine, neural::find_runtime().value().string(), server.url("/"));
    Process first(folder, command);
    EXPECT_EQ(shell(folder, command).status, 0);
    EXPECT_EQ(first.wait().status, 0);
    EXPECT_EQ(server.connections(), 1);

    folder.write("data/framelane/models/face_detection_yunet_2023mar.onnx", "half");
    EXPECT_EQ(shell(folder, command).status, 0);
    EXPECT_EQ(server.connections(), 2);
}

TEST(Downloads, TheRuntimeComesOnlyWhenAskedForAndOnlyWhole) {
    const Scratch folder;
    permissions(folder.write("python3", R"(#!/bin/bash
for word; do [[ $word == --target=* ]] && target=${word#*=}; done
mkdir -p "$target/onnxruntime/capi" && touch "$target/onnxruntime/capi/libonnxruntime.so.1" && echo "$@" >>calls
[[ -e slow ]] && exec sleep 60
[[ -e works ]] || { echo "ERROR: no index"; exit 1; }
)"),
                std::filesystem::perms::owner_all);
    const std::string prefix = bare_machine + std::string("PATH=$PWD:$PATH; ");
    const std::string process = "framelane process $SAMPLE --backend cpu --frames 1 -p ";
    const std::string fetch = prefix + "exec framelane fetch onnxruntime --backend cpu";
    const auto installed = folder / "data/framelane/onnxruntime/cpu";

    EXPECT_THAT(shell(folder, prefix + process + "detect=model=own.onnx").err,
                HasSubstr("run 'framelane fetch'"));
    EXPECT_EQ(shell(folder, prefix + "FRAMELANE_FETCH_RUNTIME=1 " + process + "hog").status, 0);
    EXPECT_THAT(shell(folder, fetch + " --offline").err, HasSubstr(installed.string()));
    EXPECT_FALSE(exists(folder / "calls"));

    folder.write("slow", "");
    Process slow(folder, fetch);
    ASSERT_TRUE(eventually([&] { return exists(folder / "calls"); }));
    slow.signal(SIGTERM);
    EXPECT_EQ(slow.wait().status, 130);
    remove(folder / "slow");
    EXPECT_THAT(shell(folder, fetch).err, AllOf(HasSubstr("ERROR: no index"), HasSubstr("onnxruntime==")));
    EXPECT_FALSE(exists(installed));

    folder.write("works", "");
    EXPECT_THAT(shell(folder, prefix + "FRAMELANE_FETCH_RUNTIME=1 " + process + "detect=model=own.onnx").err,
                HasSubstr("cannot load ONNX Runtime"));  // The stand-in's library is empty.
    EXPECT_TRUE(exists(installed / "onnxruntime/capi/libonnxruntime.so.1"));
}

}  // namespace
}  // namespace framelane::test
