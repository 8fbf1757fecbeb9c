// The contract between an output and the writer thread. docs/adding-an-output.md shows how to write one.
#pragma once

#include <memory>
#include <stop_token>

#include "pipeline/chain/parameter.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/input_info.hpp"
#include "pipeline/output/output_files.hpp"

namespace framelane {

/// What an output holds, and so which option names it: `-o` or `--results`.
enum class Content : uint8_t { pictures, results };

enum class Quality : uint8_t { low, medium, high, best, lossless };

/// One output, as the user asked for it.
struct SinkSettings {
    std::filesystem::path path;
    Content content = Content::pictures;

    // These concern only pictures.
    bool overlay = true;
    std::string codec;  ///< Of a video; empty for the container's usual one.
    Quality quality = Quality::high;
    bool sound = true;
    std::vector<Range> mutes;  ///< In seconds of the input.
};

/// What every sink works with. All of it outlives the sink.
struct SinkContext {
    const SinkSettings& settings;
    const InputInfo& input;
    /// The engine's thread is using it, so a sink that reads pictures works on a `fork`.
    const Backend& backend;
    /// The sink makes its files here, which keeps them from replacing an input.
    OutputFiles& files;
    const Log& log;
};

/// Takes the finished frames of one run, in order, on the writer thread.
class Sink {
public:
    virtual ~Sink() = default;
    /// The first call makes the file. Work on the device must be done when it returns.
    virtual void write(Frame& frame) = 0;
    /// It is called after a failure too, and even if no frame came. Once `hurry` is requested, it only makes
    /// the file whole and skips what would take long.
    virtual void finish(const std::stop_token& hurry) = 0;
};

/// One kind of output.
struct SinkType {
    Content content;
    std::vector<std::string_view> extensions;  ///< In lower case, with the dot.
    /// Whether a name with a number's pattern, such as `%06d`, stands for a file for each frame.
    bool numbers_files = false;
    /// Throws `UsageError` if the settings do not go together.
    std::function<void(const SinkSettings&)> check_settings;
    /// Has the input give what the output needs. The flag says whether the chain redacts.
    std::function<void(const SinkSettings&, bool, InputSettings&)> suit_input;
    std::function<std::unique_ptr<Sink>(const SinkContext&)> make;
};

/// output/list.cpp defines it.
std::span<const SinkType* const> sink_types();

/// By the extension. Null if no output of that content has it.
const SinkType* find_sink_type(const std::filesystem::path& path, Content content);

/// Throws `UsageError` if there is no such type, or if the settings do not suit it.
const SinkType& sink_type_for(const SinkSettings& settings);

/// Whether the output is a numbered file for each frame.
bool is_sequence(const SinkSettings& settings);

/// The type that a sink's class describes. The sink's own file instantiates it; see output/define.hpp.
template <class Writer>
const SinkType& sink_type_of();

}  // namespace framelane
