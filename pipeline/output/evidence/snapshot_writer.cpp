// A picture of each event. It is written before anybody hears of the event, so an alert can attach it.
#include "pipeline/base/first_failure.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/evidence/evidence_files.hpp"
#include "pipeline/output/video/still_encoder.hpp"

namespace framelane {

class SnapshotWriter final : public Sink {
public:
    static constexpr Content content = Content::snapshots;
    static std::vector<std::string_view> extensions() { return {".jpg", ".jpeg"}; }
    static SinkOptions options() { return options_of<PictureSettings, EvidenceSettings, KeepSettings>(); }
    static void check_settings(const SinkSettings& settings) { EvidenceFiles::check_name(settings); }

    explicit SnapshotWriter(const SinkContext& context)
        : settings_(context.settings.get<EvidenceSettings>()),
          files_(context),
          backend_(context.backend.fork()),
          exporter_(*backend_, context.settings.get<PictureSettings>().overlay) {
        initialize_libav();
    }

    void write(Frame& /*frame*/) override {}
    void finish(const std::stop_token& /*abort_token*/) override {}

    /// The events of one frame share their picture.
    void attach_evidence(SceneEvent& event, Frame* frame) override {
        if (frame == nullptr || !settings_.wants(event)) return;
        if (last_frame_ != frame->source().index) {
            last_name_ = save(jpeg_of(*frame, frame->size(), exporter_), event);
            last_frame_ = frame->source().index;
        }
        event.snapshot = last_name_;
    }

private:
    std::string save(const std::string& jpeg, const SceneEvent& event) {
        RecordFile file = files_.create(event);
        FirstFailure failure;
        failure.attempt([&] {
            file.write(jpeg);
            file.close();
        });
        files_.complete(file.name());
        failure.rethrow();
        return file.name();
    }

    EvidenceSettings settings_;
    EvidenceFiles files_;
    std::unique_ptr<Backend> backend_;
    FrameExporter exporter_;
    std::optional<int64_t> last_frame_;
    std::string last_name_;
};

template const SinkType& sink_type_of<SnapshotWriter>();

}  // namespace framelane
