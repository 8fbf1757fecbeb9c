// Certificates are checked alike, whichever FFmpeg and TLS library there is.
#include "tests/support/certificates.hpp"

#include <fmt/format.h>

#include "pipeline/libav/protocols.hpp"
#include "tests/support/loopback_server.hpp"

namespace framelane::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class Https : public testing::Test {
protected:
    void SetUp() override {
        if (!ffmpeg_has_protocol("https")) GTEST_SKIP() << "this FFmpeg has no TLS";
        FFMPEG(folder, "-f lavfi -i testsrc2=s=64x48 -frames:v 10 -c:v libx264 clip.ts");
    }

    void start_server(const std::string& owner) {
        make_certificate(folder, owner);
        server.emplace(
            folder,
            fmt::format("exec openssl s_server -WWW -accept {} -key key.pem -cert own.pem >log", address));
        ASSERT_TRUE(eventually([&] { return folder.read("log").find("ACCEPT") != std::string::npos; }))
            << server->err();
    }

    Outcome run(const std::string& arguments) const {
        return shell(folder, "framelane process -q -p source --frames 5 --results - " + arguments);
    }

    /// Each leads to the clip.
    std::vector<std::string> urls() const { return {clip, plain.url("/moved"), plain.url("/list.m3u8")}; }

    Scratch folder;
    int port = LoopbackServer::free_port();
    std::string address = fmt::format("127.0.0.1:{}", port),
                clip = fmt::format("https://{}/clip.ts", address);
    std::optional<Process> server;
    LoopbackServer plain{[this](const std::string& path, const LoopbackServer::Send& send) {
        if (path == "/moved") return void(send("HTTP/1.0 302 Found\r\nLocation: " + clip + "\r\n\r\n"));
        send("HTTP/1.0 200 OK\r\n\r\n#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + clip +
             "\n#EXT-X-ENDLIST\n");
    }};
};

TEST_F(Https, AFailingCertificateIsAnErrorWhereverItIsMetUnlessThatIsWaived) {
    ASSERT_NO_FATAL_FAILURE(start_server("IP:127.0.0.1"));
    for (const std::string& url : urls()) {
        SCOPED_TRACE(url);
        const Outcome lenient = run(url + " --no-strict-tls"), strict = run(url),
                      trusted = run(url + " --input-option ca_file=own.pem");
        EXPECT_EQ(lenient.status, 0);
        EXPECT_THAT(lines_of(lenient.err), ElementsAre(ContainsRegex("^warning: .*cannot be trusted")));
        EXPECT_EQ(strict.status, 1);
        EXPECT_THAT(strict.err, ContainsRegex("^error: .*cannot be trusted"));
        EXPECT_EQ(strict.out, "");
        EXPECT_EQ(trusted.status, 0);
        EXPECT_EQ(trusted.err, "");
    }
    EXPECT_EQ(run(clip + " --input-option tls_verify=0").err, "");
    EXPECT_EQ(run(clip + " --input-option tls_verify=0 --strict-tls").status, 1);
    EXPECT_THAT(run("rtsps://" + address + "/live").err, HasSubstr("cannot be trusted"));
}

TEST_F(Https, ATrustedCertificateOfAnotherHostFails) {
    ASSERT_NO_FATAL_FAILURE(start_server("DNS:other.test"));
    const std::string trusting = " --input-option ca_file=own.pem";
    std::vector<std::string> all = urls();
    all.insert(all.end(),
               {fmt::format("https://localhost:{}/clip.ts", port), "rtsps://" + address + "/live"});
    for (const std::string& url : all) {
        const Outcome outcome = run(url + trusting);
        EXPECT_THAT(outcome.err, ContainsRegex("^error: .*cannot be trusted")) << url;
        EXPECT_EQ(outcome.out, "") << url;
    }
    EXPECT_EQ(run(clip + trusting + " --input-option verifyhost=other.test").err, "");
}

TEST_F(Https, NoSecretGoesToTheUncheckedSegmentsOfDash) {
    SKIP_WITHOUT("demuxers", "dash");
    FFMPEG(folder, "-i clip.ts -c:v libx264 list.mpd");
    // FFmpeg wants the manifest's length, which OpenSSL's own server does not tell.
    make_certificate(folder);
    ASSERT_EQ(shell(folder, "mv own.pem stranger.pem && mv key.pem stranger_key.pem").status, 0);
    make_certificate(folder);
    folder.write("serve.py", R"(import http.server as h, ssl, sys
s = h.HTTPServer(('127.0.0.1', int(sys.argv[1])), h.SimpleHTTPRequestHandler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(*sys.argv[2:])
s.socket = tls.wrap_socket(s.socket, server_side=True)
print('ready')
s.serve_forever()
)");
    server.emplace(folder, fmt::format("exec python3 -u serve.py {} own.pem key.pem >log", port));
    ASSERT_TRUE(eventually([&] { return folder.read("log") == "ready\n"; })) << server->err();
    // The segments lie on a server that nobody vouches for.
    const int other_port = LoopbackServer::free_port();
    const Process stranger(
        folder, fmt::format("exec python3 -u serve.py {} stranger.pem stranger_key.pem", other_port));
    ASSERT_TRUE(eventually([&] { return stranger.out() == "ready\n"; })) << stranger.err();
    std::string manifest = folder.read("list.mpd");
    manifest.insert(manifest.find("<AdaptationSet"),
                    fmt::format("<BaseURL>https://127.0.0.1:{}/</BaseURL>", other_port));
    folder.write("list.mpd", manifest);
    const std::string stream = fmt::format("https://{}/list.mpd --input-option ca_file=own.pem ", address);
    const std::string secret = "--input-option 'headers=Authorization: Bearer hushhush' ";
    const Outcome outcome = run(stream + secret);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(stranger.err(), testing::Not(HasSubstr(".m4s")));
    if (checks_dash_segments()) {
        EXPECT_THAT(outcome.err, HasSubstr("cannot be trusted"));
        return;
    }
    EXPECT_THAT(outcome.err, HasSubstr("would send them your password or token"));
    EXPECT_EQ(run(stream).status, 0);
    EXPECT_EQ(run(stream + secret + "--no-strict-tls").status, 0);
}

TEST_F(Https, AServerThatIsAwayIsNotBlamedForItsCertificate) {
    for (const std::string& url : {clip, "rtsps://" + address + "/live"})
        EXPECT_THAT(lines_of(run(url).err), ElementsAre(ContainsRegex("^error: .*Connection refused")))
            << url;
}

}  // namespace
}  // namespace framelane::test
