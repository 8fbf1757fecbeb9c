// What the user named as an input, and how it is to be read.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/base/clock_time.hpp"
#include "pipeline/base/option.hpp"
#include "pipeline/frame/fields.hpp"
#include "pipeline/frame/precomputation.hpp"
#include "pipeline/input/secrets.hpp"

namespace framelane {

enum class Live : uint8_t { automatic, on, off };
enum class DecoderChoice : uint8_t { automatic, nvdec, software };
/// 0 leaves a value open.
struct CameraRequest {
    int width = 0, height = 0;
    double rate = 0;
};

struct InputSettings {
    std::string name;
    std::string format;  ///< Of libavformat or libavdevice; empty to find it out.
    std::map<std::string, std::string> options;
    bool reads_folder = false;  ///< A folder then stands for its stills, one after the other.
    Live live = Live::automatic;
    DecoderChoice decoder = DecoderChoice::automatic;
    int decoders = 0;  ///< For one file at once. 0 takes as many as pay.
    /// For the pixels of frames that wait for their turn. Without it, 2 GB or a quarter of the free GPU
    /// memory.
    std::optional<size_t> decode_budget;
    CameraRequest camera;
    /// How long a network input may stay silent.
    std::chrono::milliseconds timeout{5000};
    /// Whether a certificate that fails its check is an error, and not only a warning. Unless it is stated,
    /// it is, but the option `tls_verify=0` waives the check.
    std::optional<bool> strict_tls;

    std::optional<ClockTime> clock;  ///< Of the first frame, whatever the input says.
    double start = 0;
    std::optional<double> end;
    std::optional<int64_t> frames;

    // The rest is no option. Whoever reads the input sets it.
    int inputs_on_device = 1;  ///< They share the decoders and their budget.
    Precomputation precomputation;
    std::function<void()> on_packet;   ///< Called when a live frame has come, before it is decoded.
    std::function<void()> on_offline;  ///< Called on the decode thread, once for each outage.
    bool reads_side_streams = false;   ///< Reads the sound, the subtitles and the chapters too.
    bool reads_video_packets = false;  ///< Hands on the video as it is stored too.
    bool checks_rate = false;  ///< Finds out how the frames are spaced, for which a file is read twice.
    bool prefers_embedded_video = false;  ///< Of a motion photo, and not its still.
    bool paces_bursts = false;       ///< A stream that comes in bursts is then spread out, as a player would.
    bool works_off_hiccups = false;  ///< A live frame then waits for a chain that is only a little behind.
    bool will_seek = false;          ///< Notes key frames as it goes, which makes seeking quick.
    std::optional<Deinterlacing> deinterlacing;  ///< The chain's. Without it, fields get a warning.

    static void declare(Options<InputSettings>& options);
    /// Compares the name and the options.
    bool operator==(const InputSettings& other) const;
    /// Returns the settings for another input, without the options that describe this one.
    InputSettings for_another(const std::string& other_name) const;

    FieldRate field_rate() const { return deinterlacing ? deinterlacing->rate : FieldRate::frame; }
    bool is_part() const { return start > 0 || end || frames; }
};

enum class InputKind : uint8_t { file, sequence, pipe, camera, device, network };

/// Throws `Error` if the name stands for nothing that exists.
InputKind classify(const InputSettings& input);

/// Whether it is made of files, and is not to be taken for a camera. Throws as `classify` does.
inline bool can_be_read_twice(const InputSettings& input) {
    const InputKind kind = classify(input);
    return (kind == InputKind::file || kind == InputKind::sequence) && input.live != Live::on;
}

/// Whether it may turn out to be live when it is opened. Throws as `classify` does.
inline bool may_be_live(const InputSettings& input) {
    if (input.live != Live::automatic) return input.live == Live::on;
    const InputKind kind = classify(input);
    return kind == InputKind::camera || kind == InputKind::device || kind == InputKind::network;
}

/// Whether it is a file that describes RTP streams, and so stands for the network.
bool is_session_description(const InputSettings& input);

/// Whether FFmpeg knows a device or a generator by that name.
bool is_device_format(const std::string& name);

/// Whether it is a folder that is to be read as one input.
bool is_picture_folder(const InputSettings& input);

bool is_named_like_a_still(const std::filesystem::path& path);

/// Of the videos and stills that are looked for in a folder, in lower case.
std::vector<std::string_view> usual_extensions();

}  // namespace framelane
