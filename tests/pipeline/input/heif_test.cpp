// HEIC and AVIF photos as phones store them: in tiles, turned, and with a thumbnail.
#include <fmt/format.h>

#include "kernels/devices.hpp"
#include "pipeline/input/demux/picture_bytes.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/libav/tiled_picture.hpp"
#include "tests/support/chains.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/iso_boxes.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

/// Writes AVIF files, since they need no patented encoder. libavformat reads HEIC with the same code.
class HeifFile {
public:
    /// Items are numbered from 1.
    void add(const std::string& type, const std::string& data, const std::vector<std::string>& properties) {
        const std::string id = big_endian(++items_, 2);
        names_ += iso_box("infe", "\2\0\0\0"s + id + "\0\0"s + type + '\0');
        places_ += id + "\0\0\0\1"s + big_endian(data_start + data_.size()) + big_endian(data.size());
        data_ += data;
        links_ += id + big_endian(properties.size(), 1);
        for (const std::string& property : properties) {
            properties_ += property;
            links_ += big_endian(++property_count_, 1);
        }
    }

    void refer(const std::string& type, uint32_t from, const std::vector<uint32_t>& to) {
        std::string body = big_endian(from, 2) + big_endian(to.size(), 2);
        for (const uint32_t item : to) body += big_endian(item, 2);
        references_ += iso_box(type, body);
    }

    /// Item 1 is the main picture.
    std::string bytes() const {
        const std::string plain(4, '\0');
        const std::string meta = iso_box("hdlr", plain + plain + "pict" + std::string(13, '\0')) +
                                 iso_box("pitm", plain + "\0\1"s) +
                                 iso_box("iloc", plain + "\x44\0"s + big_endian(items_, 2) + places_) +
                                 iso_box("iinf", plain + big_endian(items_, 2) + names_) +
                                 (references_.empty() ? "" : iso_box("iref", plain + references_)) +
                                 iso_box("iprp", iso_box("ipco", properties_) +
                                                     iso_box("ipma", plain + big_endian(items_) + links_));
        const std::string head = iso_box("ftyp", "avif\0\0\0\0mif1avif"s) + iso_box("meta", plain + meta);
        return head + iso_box("free", std::string(data_start - head.size() - 16, '\0')) +
               iso_box("mdat", data_);
    }

private:
    static constexpr size_t data_start = 4096;

    uint32_t items_ = 0, property_count_ = 0;
    std::string names_, places_, data_, links_, properties_, references_;
};

std::string size_box(Size size) {
    return iso_box("ispe", big_endian(0) + big_endian(size.width) + big_endian(size.height));
}
std::string left_turns(char count) {
    return iso_box("irot", {count});
}
std::string mirror(bool swaps_left_and_right) {
    return iso_box("imir", swaps_left_and_right ? "\1"s : "\0"s);
}

/// `x` and `y` lead from the picture's centre to the crop's.
std::string crop(int width, int height, int x, int y) {
    std::string fractions;
    for (const int value : {width, height, x, y})
        fractions += big_endian(static_cast<uint32_t>(2 * value)) + big_endian(2);
    return iso_box("clap", fractions);
}

class Heif : public testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT("decoders", "libdav1d|libaom-av1");
        FFMPEG(folder, "-i $SAMPLE -frames:v 1 -vf scale=192:128 -pix_fmt yuv420p -c:v ffv1 whole.mkv");
    }

    void add_picture(const std::string& filter, Size size, std::vector<std::string> properties = {}) {
        FFMPEG(folder,
               "-i whole.mkv -vf " + filter + " -c:v libaom-av1 -crf 0 -cpu-used 8 -f obu picture.obu");
        properties.insert(properties.begin(), {iso_box("av1C", "\x81\0\x0c\0"s), size_box(size)});
        file.add("av01", folder.read("picture.obu"), properties);
    }

    /// Six tiles, of which those at the right and at the bottom reach beyond the photo.
    void add_grid_and_thumbnail(const std::string& type, std::vector<std::string> properties) {
        properties.insert(properties.begin(), size_box({170, 100}));
        file.add(type, "\0\0\1\2"s + big_endian(170, 2) + big_endian(100, 2), properties);
        for (int tile = 0; tile < 6; ++tile)
            add_picture(fmt::format("crop=64:64:{}:{}", tile % 3 * 64, tile / 3 * 64), {64, 64});
        add_picture("scale=64:48", {64, 48});
        if (type == "grid") file.refer("dimg", 1, {2, 3, 4, 5, 6, 7});
        file.refer("thmb", 8, {1});
    }

    void expect_photo_to_be(const std::string& filter) {
        FFMPEG(folder, "-i whole.mkv -vf " + filter + " -c:v ffv1 expected.mkv");
        const Clip photo = read_clip(folder.write("photo.avif", file.bytes()));
        ASSERT_EQ(photo.frames.size(), 1U);
        EXPECT_LT(
            mean_error(photo.frames[0].picture, read_clip(folder / "expected.mkv").frames.at(0).picture), 1)
            << filter;
        EXPECT_THAT(photo.warnings, testing::IsEmpty());
    }

    std::string refusal(const std::string& bytes) const {
        return error_of([&] { read_clip(folder.write("photo.avif", bytes)); });
    }

    Scratch folder;
    HeifFile file;
};

TEST_F(Heif, OneWithTransparentPartsIsRefused) {
    file.add("av01", "", {iso_box("auxC", "\0\0\0\0urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0"s)});
    EXPECT_TRUE(heif_view(file.bytes()).has_alpha);
    EXPECT_THAT(refusal(file.bytes()), HasSubstr("PNG"));
}

TEST_F(Heif, APhotoIsTurnedAndMirroredInTheOrderOfItsProperties) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{}, "null"},
        {{left_turns(1)}, "transpose=cclock"},
        {{left_turns(2)}, "hflip,vflip"},
        {{left_turns(3)}, "transpose=clock"},
        {{mirror(true)}, "hflip"},
        {{mirror(false)}, "vflip"},
        {{left_turns(1), mirror(true)}, "transpose=cclock,hflip"},
        {{left_turns(1), mirror(false)}, "transpose=cclock,vflip"}};
    for (const auto& [properties, filter] : cases) {
        file = {};
        add_picture("null", {192, 128}, properties);
        expect_photo_to_be(filter);
    }
}

TEST_F(Heif, APhotoIsCroppedBeforeOrAfterItIsTurned) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{crop(60, 40, -20, 10), left_turns(3)}, "crop=60:40:46:54,transpose=clock"},
        {{left_turns(1), mirror(true), crop(60, 40, -20, 10)}, "transpose=cclock,hflip,crop=60:40:14:86"}};
    for (const auto& [properties, filter] : cases) {
        file = {};
        add_picture("null", {192, 128}, properties);
        folder.write("photo.avif", file.bytes());
        if (shell(folder, "ffprobe photo.avif").status != 0) {
            EXPECT_THAT(refusal(file.bytes()), HasSubstr("not supported by this build of FFmpeg"));
            GTEST_SKIP() << "this FFmpeg cannot open a cropped photo; 7.1 is known for that";
        }
        expect_photo_to_be(filter);
    }
}

TEST_F(Heif, TilesAreJoinedOrRefusedButNeverReplacedByTheThumbnail) {
    add_grid_and_thumbnail("grid", {left_turns(3)});
    if (!lists_all_heif_pictures) {
        EXPECT_THAT(refusal(file.bytes()), HasSubstr("AVIF picture is not supported"));
        return;
    }
    expect_photo_to_be("crop=170:100:0:0,transpose=clock");
    EXPECT_EQ(shell(folder, "framelane process photo.avif -q -p source -o out.mp4").err, "");

    const auto backend = open_cpu_backend();
    VideoReader reader({.name = folder / "photo.avif", .will_seek = true}, *backend, {}, {});
    ASSERT_NE(reader.next(), nullptr);
    reader.seek({});
    EXPECT_EQ(reader.next()->size, (Size{100, 170}));

    const std::string whole = file.bytes();
    EXPECT_THAT(refusal(whole.substr(0, whole.size() / 2)), HasSubstr("cut off"));
}

TEST_F(Heif, AnUnknownKindOfMainPictureIsRefused) {
    add_grid_and_thumbnail("iden", {});
    EXPECT_THAT(refusal(file.bytes()), HasSubstr("not supported"));
}

TEST(HeifBytes, OrientationIsNeverReadBeyondTheEnd) {
    HeifFile file;
    file.add("av01", "", {size_box({2, 2}), left_turns(3)});
    const std::string bytes = file.bytes();
    EXPECT_EQ(heif_view(bytes).orientation, 6);
    for (size_t length = 0; length < 300; ++length)
        EXPECT_THAT(heif_view(bytes.substr(0, length)).orientation, testing::AnyOf(1, 6));
}

}  // namespace
}  // namespace framelane::test
