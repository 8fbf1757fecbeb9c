#include "pipeline/run/batch/batch_run.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/libav/hardware_codecs.hpp"
#include "pipeline/run/headless/supervisor.hpp"

namespace framelane::batch {
namespace {

using namespace std::chrono_literals;

bool are_stills(std::span<const Entry> entries) {
    return std::ranges::all_of(entries,
                               [](const Entry& entry) { return is_named_like_a_still(entry.input); });
}

int jobs_that_fill(std::span<const Entry> entries, std::span<const std::unique_ptr<Backend>> devices) {
    // A still is decoded on one core, and its job then waits for the disk. Photos are large, so there is a
    // limit.
    if (are_stills(entries)) return std::min(devices.front()->host_threads() * 3 / 2 + 1, 24);
    int jobs = 0;
    // A second job works while the first opens or closes its files.
    for (const auto& device : devices) jobs += std::max(device->cuda_handles() ? busy_decoders() : 0, 2);
    return jobs;
}

Outcome outcome_of(const Run& run, const Entry& entry) {
    try {
        const results::Summary summary = run.wait();
        return {summary.complete ? Outcome::Kind::done : Outcome::Kind::interrupted,
                "",
                summary.frames,
                summary.dropped,
                summary.detections,
                summary.seconds,
                summary.damaged,
                summary.warnings.size()};
    } catch (const Interrupted&) {
        return {Outcome::Kind::interrupted};
    } catch (const std::exception&) {
        return {Outcome::Kind::failed, entry.describe(std::current_exception())};
    }
}

/// Tells a supervisor which of the entries are to run now.
class BatchRun {
public:
    BatchRun(const Plan& plan, std::span<const std::unique_ptr<Backend>> devices, int jobs,
             const Log::Handler& on_failure)
        : plan_(plan),
          on_failure_(on_failure),
          most_jobs_(jobs > 0 ? jobs : jobs_that_fill(plan.entries, devices)),
          outcomes_(plan.entries.size()),
          supervisor_(devices, std::bind_front(&BatchRun::context_for, this)) {
        // What a stream sends before it is opened is lost, so streams go first.
        for (const bool streams : {true, false})
            for (size_t i = 0; i < plan.entries.size(); ++i)
                if (plan.entries[i].is_stream == streams) admit(i);
        to_do_ = std::ssize(waiting_);
        runs_on_device_ =
            static_cast<int>(ceil_div(std::min<ptrdiff_t>(to_do_, most_jobs_), std::ssize(devices)));
    }

    std::vector<Outcome> run() {
        while (true) {
            collect_outcomes();
            start_next();
            if (running_.empty()) return outcomes_;
            report_progress();
            std::unique_lock lock(mutex_);
            verdict_ = judge_absent();
            changed_.notify_all();
            changed_.wait_for(lock, 100ms, [&] { return std::exchange(has_news_, false); });
        }
    }

private:
    using State = RunStatus::State;
    /// Only the others can tell whether an input that does not open is a camera, or a file that is missing.
    enum class Verdict : uint8_t { undecided, camera, missing };

    struct Running {
        size_t entry;
        RunStatus status;
    };

    void admit(size_t index) {
        const Entry& entry = plan_.entries[index];
        if (entry.failure)
            set_outcome(index, {Outcome::Kind::failed, entry.describe(entry.failure)});
        else if (entry.is_complete)
            set_outcome(index, {Outcome::Kind::skipped});
        else
            waiting_.push_back(index);
    }

    void set_outcome(size_t index, Outcome outcome) {
        if (outcome.kind == Outcome::Kind::failed) on_failure_(outcome.reason);
        ended_.frames += outcome.frames;
        ended_.dropped += outcome.dropped;
        outcomes_[index] = std::move(outcome);
    }

    RunContext context_for(const std::string& /*name*/) {
        RunContext context = plan_.context;
        context.runs_on_device = runs_on_device_;
        context.on_status = [this, last = State::opening](const RunStatus& status) mutable {
            if (std::exchange(last, status.state) == status.state) return;
            const std::lock_guard lock(mutex_);
            has_news_ = true;
            verdict_ = Verdict::undecided;
            changed_.notify_all();
        };
        context.waits_for_input = [this] {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, plan_.context.stop, [&] { return verdict_ != Verdict::undecided; });
            return verdict_ == Verdict::camera;
        };
        return context;
    }

    void collect_outcomes() {
        for (const auto& [name, run] : supervisor_.runs()) {
            Running& own = running_.at(name);
            own.status = run->status();
            if (own.status.state != State::ended) continue;
            set_outcome(own.entry, outcome_of(*run, plan_.entries[own.entry]));
            running_.erase(name);
            supervisor_.remove(name);
        }
    }

    template <class Predicate>
    ptrdiff_t count_running(Predicate holds) const {
        return std::ranges::count_if(running_, [&](const auto& each) { return holds(each.second); });
    }

    /// A camera has to run whatever else does, so it takes no job's place.
    void start_next() {
        const auto is_job = [](const Running& run) {
            return !run.status.is_live && run.status.state != State::absent;
        };
        for (;
             !waiting_.empty() && !plan_.context.stop.stop_requested() && count_running(is_job) < most_jobs_;
             waiting_.pop_front()) {
            const std::string name = std::to_string(waiting_.front());
            running_[name] = {waiting_.front()};
            supervisor_.start(name, plan_.settings_of(plan_.entries[waiting_.front()]));
        }
    }

    Verdict judge_absent() const {
        constexpr ptrdiff_t most_undecided = 256;
        if (has_news_) return Verdict::undecided;
        if (count_running([](const Running& run) { return run.status.is_live; }) > 0) return Verdict::camera;
        if (ended_.frames > 0 || count_running([](const Running& run) {
                                     return run.status.state == State::absent;
                                 }) > most_undecided)
            return Verdict::missing;
        const auto may_be_camera = [&](const Running& run) {
            return plan_.entries[run.entry].is_stream && run.status.state == State::opening;
        };
        const bool has_hope = (!waiting_.empty() && plan_.entries[waiting_.front()].is_stream) ||
                              count_running(may_be_camera) > 0;
        return has_hope ? Verdict::undecided : Verdict::missing;
    }

    void report_progress() const {
        RunStatus total = ended_;
        auto inputs_done = static_cast<double>(to_do_ - std::ssize(waiting_) - std::ssize(running_));
        for (const auto& [name, run] : running_) {
            total.frames += run.status.frames;
            total.dropped += run.status.dropped;
            inputs_done += run.status.fraction.value_or(0);
        }
        total.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
        if (inputs_done > 0) total.fraction = inputs_done / static_cast<double>(to_do_);
        plan_.context.on_status(total);
    }

    const Plan& plan_;
    const Log::Handler& on_failure_;
    int most_jobs_, runs_on_device_ = 1;
    ptrdiff_t to_do_ = 0;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    std::deque<size_t> waiting_;
    std::map<std::string, Running> running_;

    std::vector<Outcome> outcomes_;
    RunStatus ended_{State::running};

    // The runs' threads use these.
    std::mutex mutex_;
    std::condition_variable_any changed_;
    bool has_news_ = false;
    Verdict verdict_ = Verdict::undecided;

    Supervisor supervisor_;
};

}  // namespace

std::vector<Outcome> run_batch(const Plan& plan, std::span<const std::unique_ptr<Backend>> devices, int jobs,
                               const Log::Handler& on_failure) {
    if (are_stills(plan.entries))
        for (const auto& device : devices) device->recycle_forks();
    return BatchRun(plan, devices, jobs, on_failure).run();
}

}  // namespace framelane::batch
