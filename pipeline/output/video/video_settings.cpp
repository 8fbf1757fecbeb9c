#include "pipeline/output/video/video_settings.hpp"

#include "pipeline/base/text.hpp"
#include "pipeline/base/value_forms.hpp"

namespace framelane {

void PictureSettings::declare(Options<PictureSettings>& options) {
    options.begin_group("Output", frontend::view | frontend::reader | frontend::writer);
    options.add_flag(&PictureSettings::overlay,
                     {.name = "no_overlay", .help = "Leaves the detections undrawn", .shapes_output = true},
                     false);
    options.add_flag(&PictureSettings::overlay, {.name = "overlay",
                                                 .help = "Draws them although the chain redacts",
                                                 .excludes = "no_overlay",
                                                 .shapes_output = true});
    options.add(&PictureSettings::quality,
                forms::choice<Quality>({"low", "medium", "high", "best", "lossless"}),
                {.name = "quality",
                 .help = "Of a video or JPEG (default: high)",
                 .needs = {"output", "clips"},
                 .shapes_output = true});
}

void VideoSettings::declare(Options<VideoSettings>& options) {
    options.begin_group("Output", frontend::view | frontend::reader | frontend::writer);
    options.add(&VideoSettings::codec, forms::text(),
                {.name = "codec",
                 .placeholder = "h264|hevc|vp9|av1|ffv1|prores|copy",
                 .help = "Of a video (default: h264, or vp9 for .webm); copy keeps the input's own",
                 .needs = {"output", "clips"},
                 .shapes_output = true});
    options.add(
        &VideoSettings::pixel_format,
        forms::choice<PixelFormat>({"source", "yuv420p", "yuv420p10", "yuv422p10", "yuv444p10", "rgb"}),
        {.name = "pixel_format",
         .help = "Of a video (default: yuv420p, but source if it is lossless or ProRes)",
         .needs = {"output", "clips"},
         .shapes_output = true});
    options.add(&VideoSettings::bit_rate,
                ValueForm<int64_t>{OptionType::integer, parse_bit_rate,
                                   [](int64_t rate) { return std::to_string(rate); }},
                {.name = "bitrate",
                 .placeholder = "RATE",
                 .help = "Of a video, such as 4M, in place of a quality",
                 .needs = {"output", "clips"},
                 .excludes = "quality",
                 .shapes_output = true});

    options.begin_group("Output", frontend::reader | frontend::writer);
    options.add_flag(&VideoSettings::no_audio,
                     {.name = "no_audio", .help = "Leaves the sound out of a video", .shapes_output = true});
    options.add(&VideoSettings::encoders, forms::integer(0, 32),
                {.name = "encoders",
                 .placeholder = "N",
                 .help = "How many encode one file at once (default: enough for the cores or NVENC engines)",
                 .needs = {"output"}});
    options.add(&VideoSettings::segment, forms::duration(),
                {.name = "segment",
                 .placeholder = "TIME",
                 .help = "A new file at that pace, such as 10m; its name has {segment} or {time}",
                 .shapes_output = true});
    options.add(&VideoSettings::format, forms::text(),
                {.name = "output_format",
                 .placeholder = "mkv|ts|mp4|mov|webm|avi",
                 .help = "Of standard output (default: mkv)"});
}

}  // namespace framelane
