#pragma once

#include <utility>
#include "pipeline/output/define.hpp"

namespace framelane {

/// Results as lines of text. Each frame's lines are written at once, so a killed run leaves whole ones.
class TextSink : public Sink {
public:
    static constexpr Content content = Content::results;

    explicit TextSink(const SinkContext& context) : context_(context) {}

    void write(Frame& frame) final {
        if (!file_) file_ = context_.files.create(context_.settings.path);
        file_->write(has_header_ ? lines(frame) : header() + lines(frame));
        has_header_ = true;
        const auto has_own_fields = [](const Detection& detection) { return !detection.own_fields.empty(); };
        if (!holds_own_fields() && std::ranges::any_of(frame.detections, has_own_fields) &&
            !std::exchange(has_noted_, true))
            context_.log.note(context_.settings.name() +
                              " has no place for the detections' own fields; JSON Lines keep them");
    }

    void finish(const std::stop_token& /*abort_token*/) final {
        if (file_) file_->close();
    }

private:
    virtual bool holds_own_fields() const { return false; }
    /// What the file starts with.
    virtual std::string header() const { return ""; }
    /// Whole lines, or none.
    virtual std::string lines(const Frame& frame) const = 0;

    SinkContext context_;
    std::optional<RecordFile> file_;
    bool has_header_ = false, has_noted_ = false;
};

}  // namespace framelane
