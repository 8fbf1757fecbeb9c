#include "app/planning.hpp"
#include "pipeline/run/library/frame_feed.hpp"
#include "python/native/bindings.hpp"

namespace framelane::python {
namespace {

class Reader {
public:
    explicit Reader(const std::vector<nb::bytes>& words) {
        const app::Request request = parse_options(words);
        std::stop_source stop;
        run_interruptibly(stop, [&] { open(request.pipeline, request.processing, stop.get_token()); });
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
    void open(const app::PipelineOptions& options, app::ProcessOptions wanted, const std::stop_token& stop) {
        const Log& log = queued_log();
        if (std::error_code ignored;
            !options.input.reads_folder && std::filesystem::is_directory(wanted.inputs.front(), ignored))
            throw UsageError(
                wanted.inputs.front() +
                " is a folder; open each file in it, or read its pictures as one input with sequence=True");
        wanted.hands_on_frames = true;
        const app::Plan plan = app::plan_processing(options, wanted, log);
        const batch::Entry& entry = plan.entries.front();
        if (entry.failure) std::rethrow_exception(entry.failure);
        RunSettings settings = entry.settings(plan.common);
        fetch::Context context{.log = log, .stop = stop, .is_offline = options.offline};
        settings.provide = [context](const Chain& chain, const Backend& backend) {
            fetch::provide(chain, backend, context);
        };
        std::unique_ptr<Backend> backend = options.open_backend(log);
        settings.provide(settings.chain, *backend);
        feed_.emplace(std::move(settings), std::move(backend), log, stop);
    }

    ProcessLocal<library::FrameFeed> feed_;
};

}  // namespace

void bind_reader(nb::module_& module) {
    nb::class_<Reader>(module, "Reader")
        .def(nb::init<const std::vector<nb::bytes>&>())
        .def_prop_ro("rate", &Reader::rate)
        .def_prop_ro("duration", &Reader::duration)
        .def("next", &Reader::next)
        .def("close", &Reader::close);
}

}  // namespace framelane::python
