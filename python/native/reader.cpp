#include "pipeline/run/batch/plan.hpp"

#include "pipeline/run/library/frame_feed.hpp"
#include "python/native/bindings.hpp"

namespace framelane::python {
namespace {

class Reader {
public:
    explicit Reader(const Keywords& keywords) {
        const RunSpec spec = spec_of(keywords);
        std::stop_source stop;
        run_interruptibly(stop, [&] { open(spec, stop.get_token()); });
    }

    std::optional<library::OwnedFrame> next() {
        while (true) {
            auto frame = run_unlocked(std::nullopt, [&] { return feed_->take(signal_interval); });
            pass_on_log();
            if (frame || feed_->has_ended()) return frame;
            check_signals();
        }
    }

    double rate() const { return feed_->info().frame_rate; }
    std::optional<double> duration() const { return feed_->info().duration; }

    void close() {
        if (std::stop_source stop; feed_.is_here()) run_interruptibly(stop, [&] { feed_->close(); });
    }

private:
    void open(const RunSpec& spec, const std::stop_token& stop) {
        const Log& log = queued_log();
        if (spec.inputs.empty()) throw UsageError("name an input, as in: framelane.open('video.mp4')");
        if (std::error_code ignored;
            !spec.input.reads_folder && std::filesystem::is_directory(spec.inputs.front(), ignored))
            throw UsageError(
                spec.inputs.front() +
                " is a folder; open each file in it, or read its pictures as one input with sequence=True");
        const fetch::Context downloads{.log = log, .stop = stop, .is_offline = spec.offline};
        const batch::Plan plan = batch::plan(spec, {.log = log, .stop = stop, .downloads = downloads}, true);
        const batch::Entry& entry = plan.entries.front();
        if (entry.failure) std::rethrow_exception(entry.failure);
        feed_.emplace(plan.settings_of(entry), plan.open_backend(spec), plan.context);
    }

    ProcessLocal<library::FrameFeed> feed_;
};

}  // namespace

void bind_reader(nb::module_& module) {
    nb::class_<Reader>(module, "Reader")
        .def(nb::init<const Keywords&>())
        .def_prop_ro("rate", &Reader::rate)
        .def_prop_ro("duration", &Reader::duration)
        .def("next", &Reader::next)
        .def("close", &Reader::close);
}

}  // namespace framelane::python
