#pragma once

#include "pipeline/output/events/line_file.hpp"
#include "pipeline/output/journal/journaled.hpp"

namespace framelane {

/// What events and totals have in common: a file of lines that outlasts the run.
class LineSink : public Sink, public Journaled {
public:
    LineSink(const SinkContext& context, LineFile::Format format)
        : format_(std::move(format)), file_(context) {}

    void write(Frame& /*frame*/) override { catch_up(); }
    void idle() override { catch_up(); }
    void finish(const std::stop_token& /*abort_token*/) override { file_.finish(); }

protected:
    template <class Work>
    void use_file(const Work& work) {
        may_be_behind_ = true;
        file_.use([&](LineFile& file) {
            file.begin(format_);
            work(file);
        });
    }

    /// The file's size, once it has everything. Throws `DiskFull`.
    int64_t flushed_size() {
        int64_t size = 0;
        use_file([&](LineFile& file) {
            file.flush();
            size = file.size();
        });
        may_be_behind_ = false;
        return size;
    }

private:
    void catch_up() {
        if (may_be_behind_) flushed_size();
    }

    LineFile::Format format_;
    SharedSink<LineFile> file_;
    bool may_be_behind_ = true;
};

}  // namespace framelane
