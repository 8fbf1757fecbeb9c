// The contract between an output and the writer thread. docs/adding-an-output.md shows how to write one.
#pragma once

#include <any>
#include <memory>
#include <stop_token>
#include <typeindex>

#include "pipeline/base/identity.hpp"
#include "pipeline/chain/parameter.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/input/input_info.hpp"
#include "pipeline/input/secrets.hpp"
#include "pipeline/output/output_files.hpp"
#include "pipeline/output/sink_options.hpp"

namespace framelane {

class Gate;
class SharedOutputs;

/// What an output holds, and so which option names it: `-o`, or one of the same name.
enum class Content : uint8_t { pictures, results, events, totals, report, clips, snapshots };

/// Whether a name is a URL, which may hold secrets.
inline bool is_address(const std::filesystem::path& name) {
    return name.native().find("://") != std::string::npos;
}

/// Which of a batch's inputs this is, for an output that they all add to.
struct BatchInputId {
    size_t number = 1;
    std::string name;  ///< No other input has it. It holds only letters, digits, '_' and '-'.

    bool operator==(const BatchInputId&) const = default;
};

/// One output, as the user asked for it.
struct SinkSettings {
    std::filesystem::path path;  ///< Or an address.
    Content content = Content::pictures;
    SinkValues values;
    std::optional<BatchInputId> member;
    std::chrono::milliseconds timeout{5000};  ///< For a receiver.
    /// The chain leaves the picture as it is, so the input's packets can stand in for it. The run sets it.
    bool may_copy = false;

    bool operator==(const SinkSettings&) const = default;

    /// Returns one of the structs of settings that the sink's kind declares.
    template <class Settings>
    Settings get() const {
        return values.get<Settings>();
    }
    /// Whether it is a video that begins a new file every so often.
    bool is_segmented() const;

    /// Whether it is a file for each event.
    bool is_evidence() const { return content == Content::clips || content == Content::snapshots; }
    bool shows_pictures() const { return content == Content::pictures || is_evidence(); }

    /// Returns the name without its secrets.
    std::string name() const;
    bool is_pipe() const { return path == "-" || is_stream(path); }
};

/// What the sinks of one run have in common, such as their encoders. There is one value of each type.
class SharedState {
public:
    template <class T>
    T& get() {
        std::any& value = values_[typeid(T)];
        return value.has_value() ? std::any_cast<T&>(value) : value.emplace<T>();
    }

private:
    std::map<std::type_index, std::any> values_;
};

/// What the sinks are told of a run.
struct RunInfo {
    std::shared_ptr<SharedOutputs> shared;  ///< For the sinks that have a `member`.
    int runs_at_once = 1;                   ///< On this device, and so on its share of the cores.
    bool is_site_camera = false;
    bool has_clips = false, has_snapshots = false;  ///< The writer thread sets these.

    bool has_evidence() const { return has_clips || has_snapshots; }
};

/// What every sink works with. All of it outlives the sink.
struct SinkContext {
    const SinkSettings& settings;
    const InputInfo& input;  ///< As the gate lets it through.
    const Gate& gate;
    /// The engine's thread is using it, so a sink that reads pictures works on a `fork`.
    const Backend& backend;
    /// The sink makes its files here, which keeps them from replacing an input.
    OutputFiles& files;
    const Log& log;
    const RunInfo& run;
    SharedState& shared_state;
    /// After it, nothing waits long for a receiver.
    const std::stop_token& abort_token;
};

/// Takes the finished frames of one run, in order, on the writer thread.
class Sink {
public:
    virtual ~Sink() = default;
    /// The first call makes the file. Work on the device must be done when it returns. With a live input, the
    /// calls go on after `DiskFull`.
    virtual void write(Frame& frame) = 0;
    /// It comes before any sink records the event, so that a sink can name its files there. `frame` may be
    /// null.
    virtual void attach_evidence(SceneEvent& /*event*/, Frame* /*frame*/) {}
    /// An event comes just before its frame, but those of the first frame after it. Some have no frame.
    virtual void record(const SceneEvent& /*event*/) {}
    /// It is called each second in which nothing has come.
    virtual void idle() {}
    /// It is called after a failure too, and even if no frame came. Once `abort_token` is requested, it only
    /// makes the file whole and skips what would take long.
    virtual void finish(const std::stop_token& abort_token) = 0;
    /// After `finish`: how many frames or events its receiver did not get.
    virtual int64_t undelivered() const { return 0; }
};

/// One kind of output.
struct SinkType {
    Content content;
    std::vector<std::string_view>
        extensions;  ///< In lower case, with the dot. For addresses, schemes such as "rtsp://".
    /// Whether a name with a number's pattern, such as `%06d`, stands for a file for each frame.
    bool numbers_files = false;
    SinkOptions options;
    /// Throws `UsageError` if the settings do not go together.
    std::function<void(const SinkSettings&)> check_settings;
    /// Has the input give what the output needs.
    std::function<void(const SinkSettings&, InputSettings&)> configure_input;
    std::function<std::unique_ptr<Sink>(const SinkContext&)> make;
};

/// output/list.cpp defines it.
std::span<const SinkType* const> sink_types();

/// By the extension or the scheme. Null if no output of that content has it.
const SinkType* find_sink_type(const std::filesystem::path& path, Content content);

/// Throws `UsageError` if there is no such type, or if the settings do not suit it.
const SinkType& sink_type_for(const SinkSettings& settings);

/// Whether the output is numbered files, of frames or of segments.
bool is_sequence(const SinkSettings& settings);

/// Whether the name asks for a new file at each segment.
bool names_segments(const std::filesystem::path& path);

/// The name of an HLS playlist's segments. Empty for any other output.
std::filesystem::path segments_of_playlist(const SinkSettings& settings);

/// Earlier files of a sequence are the user's, so they stay, though a player would show them after the new
/// ones. It warns of them, or after a redaction throws `Error`.
void report_left_over(const SinkContext& context, const std::filesystem::path& sequence,
                      std::string_view what);

/// The type that a sink's class describes. The sink's own file instantiates it; see output/define.hpp.
template <class Writer>
const SinkType& sink_type_of();

}  // namespace framelane
