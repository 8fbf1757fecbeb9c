#include "pipeline/engine/engine.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>

#include "kernels/error.hpp"
#include "kernels/trace.hpp"

namespace framelane {
namespace {

/// One is worked on by the device, one by the host, and one is ready to follow.
constexpr size_t frames_in_flight = 3;
/// Timing a stage on a GPU costs about as much as launching it, and a sample gives the same median. The
/// interval is prime, so that it does not fall in step with key frames.
constexpr int timing_interval = 17;

template <class Work>
auto in_stage(const std::string& id, Work work) {
    try {
        return work();
    } catch (const Interrupted&) {
        throw;
    } catch (const UsageError& error) {
        throw UsageError(id + ": " + error.what());
    } catch (const Error& error) {
        throw Error(id + ": " + error.what());
    }
}

}  // namespace

Engine::Engine(Backend& backend, const Chain& chain, Details details) : backend_(backend), details_(details) {
    set_chain(chain);
}

void Engine::push(SourcePointer source) {
    Job& job = jobs_.emplace_back(Job{Frame(std::move(source))});
    job.is_timed = details_ == Details::keep || pushed_ < timing_interval || pushed_ % timing_interval == 0;
    ++pushed_;
    if (const auto& done = job.frame.source().precomputed) {
        job.frame.go_on_from(done->last);
        job.frame.reports = done->reports;
        job.frame.times = done->times;
        job.next_link = done->stages;
    }
}

bool Engine::is_full() const {
    size_t room = frames_in_flight;
    for (const Link& link : links_) room += link.stage->look_ahead();
    return jobs_.size() >= room;
}

std::optional<Frame> Engine::pop(Wait wait) {
    while (!jobs_.empty()) {
        bool progressed = false;
        for (size_t i = 0; i < jobs_.size(); ++i) {
            for (; may_run(i, wait); progressed = true) run_next_stage(i);
            if (Job& job = jobs_[i]; !job.pending.empty()) {
                Marker& end = job.pending.back().end;
                if (!end) end = backend_.mark();
                if (end->reached()) {
                    finish_on_host(job);
                    progressed = true;
                }
            }
        }
        if (Job& oldest = jobs_.front(); oldest.next_link == links_.size() && oldest.pending.empty()) {
            Frame frame = std::move(oldest.frame);
            jobs_.pop_front();
            return frame;
        }
        if (progressed) continue;
        const auto busy = std::ranges::find_if(jobs_, [](const Job& job) { return !job.pending.empty(); });
        if (wait == Wait::no || busy == jobs_.end()) break;
        busy->pending.back().end->wait();
    }
    return std::nullopt;
}

Step Engine::make_step(Job& job, const std::string& stage_id) const {
    return {backend_, job.frame, stage_id, details_ == Details::keep};
}

bool Engine::may_run(size_t job, Wait wait) const {
    const size_t position = jobs_[job].next_link;
    if (position == links_.size() || (job > 0 && jobs_[job - 1].next_link <= position)) return false;
    const Link& link = links_[position];
    const size_t ahead = link.stage->look_ahead();
    if (ahead == 0 && !link.settings.type->reads_results) return true;
    for (size_t i = job; i <= job + ahead; ++i) {
        if (i == jobs_.size()) return wait == Wait::to_the_end;
        if (jobs_[i].next_link < position || !jobs_[i].pending.empty()) return false;
    }
    return true;
}

void Engine::run_next_stage(size_t index) {
    Job& job = jobs_[index];
    const Link& link = links_[job.next_link];
    const bool has_memory = link.settings.type->has_memory;
    Step step = make_step(job, link.settings.id);
    for (size_t i = index + 1; i < std::min(index + 1 + link.stage->look_ahead(), jobs_.size()); ++i)
        step.upcoming.push_back(&jobs_[i].frame);
    if (has_memory) step.memory_ = job.frame.memories_before[link.memory_key] = memories_[link.memory_key];

    const TraceRange range(link.settings.id.c_str());
    const auto timestamp = [&] { return job.is_timed ? backend_.mark() : nullptr; };
    Marker start = job.pending.empty() ? timestamp() : job.pending.back().end;
    in_stage(link.settings.id, [&] { link.stage->run(step); });
    if (has_memory) memories_[link.memory_key] = step.next_memory_;
    if (step.keeps_details) job.frame.stage_outputs.push_back(job.frame.output_of(link.settings.id));
    job.pending.push_back({job.next_link++, std::move(start), timestamp(), std::move(step.host_work_)});
}

void Engine::finish_on_host(Job& job) {
    for (const Pending& pending : job.pending) {
        const std::string& id = links_[pending.link].settings.id;
        const auto start = std::chrono::steady_clock::now();
        const TraceRange range(id.c_str());
        Step step = make_step(job, id);
        for (const Step::HostWork& work : pending.host_work) in_stage(id, [&] { work(step); });
        if (step.keeps_details) job.frame.stage_outputs[pending.link].annotations = job.frame;
        const std::chrono::duration<double, std::milli> on_host = std::chrono::steady_clock::now() - start;
        if (job.is_timed)
            job.frame.times.push_back(
                {id, pending.end->milliseconds_since(*pending.start) + on_host.count()});
    }
    job.pending.clear();
}

void Engine::set_chain(const Chain& chain, std::span<const Frame* const> again) {
    std::vector<Link> links;
    for (const StageSettings& settings : chain) {
        if (!settings.enabled) continue;
        const auto unchanged = std::ranges::find(links_, settings, &Link::settings);
        if (unchanged != links_.end())
            links.push_back(*unchanged);
        else
            links.push_back({settings,
                             in_stage(settings.id, [&] { return settings.type->make(settings.values); }),
                             std::string(settings.type->name) + "@" + settings.id});
    }

    size_t kept = 0;
    if (details_ == Details::keep) {
        kept = std::ranges::mismatch(links, links_, {}, &Link::settings, &Link::settings).in1 - links.begin();
        backend_.finish();
        for (Job& job : jobs_) finish_on_host(job);
    }
    for (const Frame* frame : std::views::reverse(again)) jobs_.push_front({*frame, links_.size()});
    for (size_t i = kept; i < links_.size() && !jobs_.empty(); ++i)
        if (auto before = jobs_.front().frame.memories_before.extract(links_[i].memory_key))
            memories_[before.key()] = before.mapped();
    for (Job& job : jobs_) {
        const size_t done = std::min(job.next_link, kept);
        job = {job.frame.after_stages(done), done};
        for (size_t i = done; i < links_.size(); ++i) job.frame.memories_before.erase(links_[i].memory_key);
    }
    links_ = std::move(links);
    std::erase_if(memories_, [&](const auto& entry) {
        return std::ranges::count(links_, entry.first, &Link::memory_key) == 0;
    });
}

void Engine::review(const Extent& extent, const Log& log) const {
    for (const Link& link : links_) link.stage->review(extent, log.with_prefix(link.settings.id + ": "));
}

void Engine::reset() {
    backend_.finish();  // The decoder reuses a frame's memory as soon as it is dropped.
    jobs_.clear();
    memories_.clear();
}

}  // namespace framelane
