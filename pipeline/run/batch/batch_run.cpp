#include "pipeline/run/batch/batch_run.hpp"

#include <condition_variable>
#include <list>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/libav/hardware_codecs.hpp"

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

class BatchRun {
public:
    BatchRun(const BatchSettings& settings, std::span<const Entry> entries,
             std::span<const std::unique_ptr<Backend>> devices, const Log& log, std::stop_token stop)
        : settings_(settings),
          entries_(entries),
          devices_(devices),
          log_(log),
          stop_(std::move(stop)),
          most_jobs_(settings.jobs > 0 ? settings.jobs : jobs_that_fill(entries, devices)),
          outcomes_(entries.size()) {}

    std::vector<Outcome> run() {
        // What a stream sends before it is opened is lost, so streams go first.
        for (const bool streams : {true, false})
            for (size_t i = 0; i < entries_.size(); ++i)
                if (entries_[i].is_stream == streams) admit(i);
        to_do_ = std::ssize(waiting_);

        std::unique_lock lock(mutex_);
        for (;; changed_.wait_for(lock, 100ms)) {
            jobs_.remove_if([](const Job& job) { return job.has_ended; });
            while (!waiting_.empty() && !stop_.stop_requested() &&
                   std::ranges::count_if(jobs_, &Job::is_busy) < most_jobs_)
                start_next();
            if (jobs_.empty()) return outcomes_;
            report_progress();
        }
    }

private:
    struct Job {
        size_t entry, device;
        Progress progress;
        bool has_ended = false, is_open = false, is_absent = false;
        std::jthread thread;

        /// A camera has to run whatever else does, so it takes no job's place.
        bool is_busy() const { return !progress.live && !is_absent; }
    };

    void admit(size_t index) {
        const Entry& entry = entries_[index];
        if (entry.failure) {
            outcomes_[index] = {Outcome::Kind::failed, entry.describe(entry.failure)};
            settings_.on_failure(outcomes_[index]);
        } else if (entry.is_complete) {
            outcomes_[index].kind = Outcome::Kind::skipped;
        } else {
            waiting_.push_back(index);
        }
    }

    void start_next() {
        std::vector<int> loads(devices_.size());
        for (const Job& job : jobs_) ++loads[job.device];
        const size_t device = std::ranges::min_element(loads) - loads.begin();
        Job& job = jobs_.emplace_back(Job{waiting_.front(), device});
        waiting_.pop_front();
        job.thread = std::jthread([this, &job] {
            Outcome outcome = work(job);
            if (outcome.kind == Outcome::Kind::failed) settings_.on_failure(outcome);
            const std::lock_guard lock(mutex_);
            ended_.frames += outcome.frames;
            ended_.dropped += outcome.dropped;
            ++ended_count_;
            outcomes_[job.entry] = std::move(outcome);
            job.progress = {};
            job.has_ended = true;
            changed_.notify_all();
        });
    }

    Outcome work(Job& job) {
        const Entry& entry = entries_[job.entry];
        try {
            RunSettings settings = entry.settings(settings_.common);
            settings.input.inputs_on_device =
                static_cast<int>(ceil_div(std::min<ptrdiff_t>(to_do_, most_jobs_), std::ssize(devices_)));
            settings.on_progress = [this, &job](const Progress& progress) {
                const std::lock_guard lock(mutex_);
                if (std::exchange(job.progress, progress).live != progress.live) changed_.notify_all();
            };
            settings.on_open = [this, &job](const InputInfo& input) {
                const std::lock_guard lock(mutex_);
                job.is_open = true;
                job.is_absent = false;
                job.progress.live = input.live;
                changed_.notify_all();
            };
            settings.waits_for_input = [this, &job] { return is_among_cameras(job); };
            const results::Summary summary =
                run_headless(std::move(settings), *devices_[job.device]->fork(), log_, stop_);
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

    /// Only the others can tell whether an input that does not open is a camera, or a file that is missing.
    bool is_among_cameras(Job& absent) {
        constexpr ptrdiff_t most_undecided = 256;
        std::unique_lock lock(mutex_);
        absent.is_absent = true;
        changed_.notify_all();
        const auto has_camera = [&] {
            return std::ranges::any_of(jobs_, [](const Job& job) { return job.progress.live; });
        };
        const auto may_get_one = [&] {
            if (ended_.frames > 0 || std::ranges::count(jobs_, true, &Job::is_absent) > most_undecided)
                return false;
            return (!waiting_.empty() && entries_[waiting_.front()].is_stream) ||
                   std::ranges::any_of(jobs_, [&](const Job& job) {
                       return entries_[job.entry].is_stream && !job.is_open && !job.is_absent &&
                              !job.has_ended;
                   });
        };
        while (!has_camera() && may_get_one() && !stop_.stop_requested()) changed_.wait_for(lock, 100ms);
        return has_camera();
    }

    void report_progress() const {
        Progress total = ended_;
        double inputs_done = ended_count_;
        for (const Job& job : jobs_) {
            total.frames += job.progress.frames;
            total.dropped += job.progress.dropped;
            inputs_done += job.progress.fraction.value_or(0);
        }
        total.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
        if (inputs_done > 0) total.fraction = inputs_done / static_cast<double>(to_do_);
        settings_.common.on_progress(total);
    }

    const BatchSettings& settings_;
    std::span<const Entry> entries_;
    std::span<const std::unique_ptr<Backend>> devices_;
    const Log& log_;
    std::stop_token stop_;
    int most_jobs_;
    ptrdiff_t to_do_ = 0;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    std::deque<size_t> waiting_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Outcome> outcomes_;
    Progress ended_;
    int ended_count_ = 0;
    std::list<Job> jobs_;
};

}  // namespace

std::vector<Outcome> run_batch(const BatchSettings& settings, std::span<const Entry> entries,
                               std::span<const std::unique_ptr<Backend>> devices, const Log& log,
                               const std::stop_token& stop) {
    if (are_stills(entries))
        for (const auto& device : devices) device->recycle_forks();
    return BatchRun(settings, entries, devices, log, stop).run();
}

}  // namespace framelane::batch
