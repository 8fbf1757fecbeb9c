#include <gmock/gmock.h>

#include "pipeline/input/input_settings.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

TEST(Secrets, AreMaskedInEveryFormOfUrl) {
    const std::pair<std::string, std::string> cases[] = {
        {"http://h:81/v.cgi?loginuse=admin&loginpas=Hunter2", "http://h:81/v.cgi?loginuse=***&loginpas=***"},
        {"http://h/v?user=admin&pw=Hunter2&channel=101", "http://h/v?user=admin&pw=***&channel=101"},
        {"http://h/v?jwt=a.b/c=&pin=1234", "http://h/v?jwt=***&pin=***"},
        {"http://Hunter2@h:81/v", "http://***@h:81/v"},
        {"http://Hunter2:@h/v", "http://***@h/v"},
        {"rtsp://me@home.org:Hunter2@h/v", "rtsp://me@home.org:***@h/v"},
        {"rtsp://me:12/3?4#5@h/v", "rtsp://me:***"},
        {"http://h:81/v?password=a@Hunter2", "http://h:81/v?password=***"},
        {"http://me:pw@h:81/v?password=a@Hunter2&b", "http://me:***&***"},
        {"http://h/v?password=Hun&ter2", "http://h/v?password=***&***"},
        {"http://h/v?Hunter2", "http://h/v?***"},
        {"http://h/v?SHVudGVyMkh1bnRlcjIK==", "http://h/v?***=***"},
        {"http://h/v#access_token=Hunter2", "http://h/v#access_token=***"},
        {"http://h/v;jsessionid=Hunter2", "http://h/v;jsessionid=***"},
        {"rtsp://h/user=admin_password=Hunter2_channel=1.sdp", "rtsp://h/user=***"},
        {"rtsps://h:7441/5nPr7RCmueGTKMP7a?enableSrtp", "rtsps://h:7441/***?***"},
        {"https://h/hls/0b1f6c2e-77aa-4c1d-9e55-3c2a1b0d9f11/index.m3u8", "https://h/hls/***/index.m3u8"},
        {"srt://h:9000?mode=caller&passphrase=Hunter2", "srt://h:9000?mode=caller&passphrase=***"},
        {"admin:Hunter2@camera/live", "admin:***@camera/live"}};
    for (const auto& [url, masked] : cases) EXPECT_EQ(display_name(url), masked);
}

TEST(Secrets, StayOutOfTheNamesOfOutputs) {
    for (const std::string url :
         {"http://h:81/v?password=a@Hunter2", "http://h/v?password=a@Hunter2", "rtsp://me:Hunter2/x=y@h/v",
          "rtsp://me:a@Hunter2@h/v", "rtsp://h/v/pw=a@Hunter2"}) {
        const Outcome plan =
            shell(Scratch(), "framelane process '" + url + "' --dry-run --results '{folder}/{name}.csv'");
        EXPECT_THAT(plan.out,
                    testing::AllOf(testing::HasSubstr(".csv"), testing::Not(testing::HasSubstr("Hunter2"))));
    }
}

TEST(Secrets, HarmlessNamesStayWhole) {
    for (const char* name :
         {"rtsp://h:554/cam/realmonitor?channel=1&subtype=0", "rtsp://h/h264Preview_01_main",
          "http://h/axis-cgi/mjpg/video.cgi?resolution=640x480&fps=5", "udp://@239.0.0.1:1234",
          "https://h/@someone/2026-05-01_12-00-00_front.mp4", "a=b&c@d.mp4", "http://[::1]:81/v"})
        EXPECT_EQ(display_name(name), name);
}

TEST(Secrets, StayOutOfMessages) {
    const InputSettings input{.name = "http://me:Hunter2@h/list.m3u8",
                              .options = {{"headers", "X-Key: Hunter3"}}};
    EXPECT_EQ(without_secrets("Hunter2, X-Key: Hunter3, 'http://other/1.ts?sig=Hunter4' failed", input),
              "***, ***, 'http://other/1.ts?sig=***' failed");
    EXPECT_THAT(error_of([] { classify(InputSettings{.name = "admin:Hunter2@camera/live"}); }),
                testing::StartsWith("admin:***@camera/live: "));
}

}  // namespace
}  // namespace framelane::test
