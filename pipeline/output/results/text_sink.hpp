#pragma once

#include "pipeline/output/define.hpp"

namespace framelane {

/// Results as lines of text. Each frame's lines are written at once, so a killed run leaves whole ones.
class TextSink : public Sink {
public:
    static constexpr Content content = Content::results;

    explicit TextSink(const SinkContext& context) : context_(context) {}

    void write(Frame& frame) final {
        if (!file_) {
            file_ = context_.files.create(context_.settings.path);
            file_->write(header());
        }
        file_->write(lines(frame));
    }

    void finish(const std::stop_token& /*hurry*/) final {
        if (file_) file_->close();
    }

private:
    /// What the file starts with.
    virtual std::string header() const { return ""; }
    /// Whole lines, or none.
    virtual std::string lines(const Frame& frame) const = 0;

    SinkContext context_;
    std::optional<RecordFile> file_;
};

}  // namespace framelane
