// Each phrase that we look for in libav's log, provoked with the FFmpeg that is installed. Those of
// certificates are in certificates_test.cpp, and those of NVENC in tests/devices/nvenc_test.cpp.
#include "pipeline/libav/log_phrases.hpp"

#include <random>

#include "pipeline/libav/libav.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/iso_boxes.hpp"
#include "tests/support/loopback_server.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// What reaches a decoder's listener when some bytes of each frame are overwritten.
std::string heard_from_spoilt(const std::filesystem::path& clip) {
    initialize_libav();
    AVFormatContext* opened = nullptr;
    check(avformat_open_input(&opened, clip.c_str(), nullptr, nullptr), "open");
    const AvInput input(opened);
    const AvCodec decoder = open_decoder(*input->streams[0]->codecpar, input->streams[0]->time_base);
    LibavWarnings heard;
    decoder->opaque = &heard;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    const AvFrame frame = make_frame();
    for (AvPacket packet = make_packet(); av_read_frame(opened, packet.get()) >= 0; packet = make_packet()) {
        std::generate_n(packet->data + packet->size / 2, packet->size / 4, std::ref(random));
        avcodec_send_packet(decoder.get(), packet.get());
        avcodec_receive_frame(decoder.get(), frame.get());
    }
    return heard.take();
}

TEST(LogPhrases, ADecoderTellsOfAPictureThatSuffered) {
    const Scratch folder;
    FFMPEG(folder, "-i $SAMPLE -frames:v 20 -c:v libx264 -profile:v baseline clip.mp4");
    EXPECT_THAT(heard_from_spoilt(folder / "clip.mp4"),
                AllOf(HasSubstr("concealing"), HasSubstr("error while")));
}

TEST(LogPhrases, ADecoderTellsOfAPictureThatIsTooLarge) {
    const Scratch folder;
    FFMPEG(folder, "-f lavfi -i color=s=16x16 -frames:v 1 small.png");
    folder.write("huge.png", folder.read("small.png").replace(16, 8, big_endian(24000) + big_endian(12000)));
    EXPECT_THAT(error_of([&] { read_clip(folder / "huge.png"); }), HasSubstr("limit"));
}

TEST(LogPhrases, ADemuxerTellsOfAForbiddenProtocol) {
    const Scratch folder;
    folder.write("list.ffconcat", "ffconcat version 1.0\nfile http://127.0.0.1:9/clip.ts\n");
    folder.write(
        "list.m3u8",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nhttp://127.0.0.1:9/clip.ts\n#EXT-X-ENDLIST\n");
    for (const std::string input : {"list.m3u8", "list.ffconcat --input-option safe=0"})
        EXPECT_THAT(shell(folder, "framelane process -p source " + input).err,
                    HasSubstr("may not mix local files and the network"))
            << input;
    const LoopbackServer server([](int /*connection*/) {
        return "HTTP/1.0 200 "
               "OK\r\n\r\n#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nfile:///clip.ts\n#EXT-X-ENDLIST\n";
    });
    EXPECT_THAT(shell(folder, "framelane process -p source " + server.url("/list.m3u8")).err,
                HasSubstr("may not mix local files and the network"));
}

TEST(LogPhrases, OnlyTheLineWithThePhraseIsGiven) {
    EXPECT_EQ(line_with(Phrase::picture_too_large, "first\nPicture size 1x2 is invalid\nlast"),
              "Picture size 1x2 is invalid");
    EXPECT_FALSE(says(Phrase::nvenc_absent, "Picture size"));
}

}  // namespace
}  // namespace framelane::test
