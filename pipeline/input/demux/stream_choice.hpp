// Which of a container's streams are read.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pipeline/input/input_settings.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

struct StreamChoice {
    struct SideStream {
        const AVStream* stream;
        std::string name;  ///< For messages.
    };

    AVStream* video = nullptr;  ///< Null if there is none.
    /// The main sound, then the other sound, then the subtitles.
    std::vector<SideStream> side_streams;
    std::span<AVChapter* const> chapters;
    /// What a video that is made from these will lack, in words.
    std::vector<std::string> left_out;

    std::optional<size_t> side_stream_of(const AVPacket& packet) const;
};

/// Also tells libavformat to pass over the others.
StreamChoice choose_streams(AVFormatContext& format, bool reads_side_streams);

}  // namespace framelane
