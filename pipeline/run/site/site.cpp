#include "pipeline/run/site/site.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <array>
#include <utility>

#include "pipeline/base/pause.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/output/shared_outputs.hpp"
#include "pipeline/run/batch/output_checks.hpp"
#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane {
namespace {

using namespace std::chrono_literals;

/// Each camera holds about a dozen, and the usual soft limit is 1,024.
void allow_many_open_files() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 1 << 16));
    setrlimit(RLIMIT_NOFILE, &limit);
}

Log log_of_camera(const Log& log, const std::string& name) {
    const auto naming = [prefix = name + ": "](const Log::Handler& handler) -> Log::Handler {
        return [=](const std::string& line) { handler(line.starts_with(prefix) ? line : prefix + line); };
    };
    return {naming(log.warn), naming(log.note)};
}

std::string reason_of(const std::exception_ptr& failure) {
    std::string reason;
    Log{.warn = [&](const std::string& line) { reason = line; }}.warn_if_fails(
        [&] { std::rethrow_exception(failure); });
    return reason;
}

bool is_shared_file(const SinkSettings& sink) {
    return sink.member && !is_address(sink.path);
}

OutputFiles claimed_alone(const std::filesystem::path& path, const std::shared_ptr<const InputFiles>& inputs,
                          const Log& log) {
    OutputFiles files(false, InputFiles(inputs));
    files.carry_on(log);
    files.claim(path);
    return files;
}

void warn_of_odd_outputs(const CameraPlan& camera, const SitePlan& plan, const Log& log) {
    OutputSettings output = camera.settings.output;
    // Every camera has the database, which alone is no sign that the user expects counts.
    std::erase_if(output.sinks, [&](const SinkSettings& sink) { return sink.path == plan.spec.database; });
    check_output_names(output, log);
    for (const SinkSettings& sink : output.sinks)
        if (sink.content == Content::pictures && !is_address(sink.path) && !sink.is_pipe() &&
            !sink.is_segmented() && segments_of_playlist(sink).empty())
            log.warn(sink.name() + " grows for ever, and keep does not delete it; put {time} into its name");
    batch::warn_of_idle_outputs(output, camera.settings.chain, {.warn = log.note, .note = log.note});
}

}  // namespace

std::string_view CameraView::state_name() const {
    constexpr std::array<std::string_view, 3> names{"online", "offline", "failed"};
    return names.at(static_cast<size_t>(state));
}

Site::Site(SiteSpec spec, SiteRole role, std::span<const std::unique_ptr<Backend>> devices,
           RunContext context)
    : role_(role),
      backend_(*devices.front()),
      device_count_(static_cast<int>(devices.size())),
      context_(std::move(context)),
      supervisor_(devices, std::bind_front(&Site::context_for, this)) {
    allow_many_open_files();
    context_.is_reconfigurable = true;
    context_.enforces_quota = false;
    context_.waits_for_input = [] { return true; };
    context_.shared_outputs = std::make_shared<SharedOutputs>(OutputFiles(false));
    SitePlan first = plan_site(std::move(spec), role_, numbers_);
    check(first, true);
    adopt(std::move(first));
    thread_ = std::jthread([this](const std::stop_token& stop) {
        for (uint64_t round = 1; !stop.stop_requested(); ++round, pause_until(Clock::now() + 50ms, stop)) {
            // Threads come and go with clips and requests, and the allocator would keep what each has freed.
            if (round % 100 == 0) malloc_trim(0);
            const std::lock_guard lock(changing_);
            if (context_.stop.stop_requested()) return;
            follow_files();
            context_.log.warn_if_fails([&] { revive_cameras(); });
        }
    });
}

Site::~Site() {
    stop_all();
}

void Site::stop_all() {
    thread_ = {};
    supervisor_.apply({});
}

void Site::close() {
    const Supervisor::Runs runs = supervisor_.runs();
    stop_all();
    for (const auto& [name, run] : runs)
        if (const RunStatus status = run->status();
            status.failure && status.frames > 0 && !failures_.contains(name))
            log_of_camera(context_.log, name).warn(reason_of(status.failure));
    retention_.reset();
    context_.shared_outputs->finish(true);
}

RunContext Site::context_for(const std::string& name) {
    RunContext context = context_;
    context.log = log_of_camera(context_.log, name);
    const std::string input = display_name(plan_->find(name)->settings.input.name) + ": ";
    context.log.warn = [this, name, input, warn = context.log.warn](const std::string& line) {
        warn(line);
        const std::lock_guard lock(reading_);
        if (const size_t at = line.find(input); at != std::string::npos)
            input_warnings_[name] = line.substr(at + input.size());
    };
    context.other_inputs = plan_->inputs;
    context.sequences = std::make_shared<SequenceIndex>();
    // Even a single camera must not spin as a lone run does, since others may join it.
    context.runs_on_device = std::max(2, static_cast<int>(plan_->cameras.size()) / device_count_);
    return context;
}

std::shared_ptr<const SitePlan> Site::plan() const {
    const std::lock_guard lock(reading_);
    return plan_;
}

std::string Site::problem() const {
    const std::lock_guard lock(reading_);
    return problem_;
}

std::vector<CameraView> Site::cameras() const {
    const Supervisor::Runs runs = supervisor_.runs();
    std::vector<CameraView> views;
    for (const auto now = plan(); const auto& camera : now->cameras) views.push_back(view_of(camera, runs));
    return views;
}

std::optional<CameraView> Site::camera(const std::string& name) const {
    const auto camera = plan()->find(name);
    return camera ? std::optional(view_of(camera, supervisor_.runs())) : std::nullopt;
}

CameraView Site::view_of(const std::shared_ptr<const CameraPlan>& camera,
                         const Supervisor::Runs& runs) const {
    CameraView view{camera};
    if (const auto run = runs.find(camera->name()); run != runs.end()) {
        view.status = run->second->status();
        view.frame = run->second->latest_frame();
        view.backend = &run->second->backend();
    }
    if (view.frame && !view.frame->is_redacted && ChainTraits(camera->chain).hides()) view.frame.reset();
    const RunStatus& status = view.status;
    if (status.state == RunStatus::State::running && !status.is_offline && status.frames > 0) {
        view.state = CameraView::State::online;
        return view;
    }
    view.status.fps = 0;
    const std::lock_guard lock(reading_);
    // It stays failed while it is tried again.
    if (const auto failure = failures_.find(camera->name());
        failure != failures_.end() && status.state != RunStatus::State::absent && !status.is_offline) {
        view.state = CameraView::State::failed;
        view.reason = failure->second.reason;
    } else if (const auto warning = input_warnings_.find(camera->name());
               warning != input_warnings_.end() &&
               (status.state == RunStatus::State::absent || status.is_offline)) {
        view.reason = warning->second;
    }
    return view;
}

/// Finds what would make a changed camera fail, before any is touched. At the start, a camera whose model or
/// disk is missing fails alone, and is tried again.
void Site::check(const SitePlan& next, bool is_first) {
    Chain tried;
    std::vector<StageInstance> keeping_models;
    for (const auto& camera : next.cameras) {
        const auto former = plan_->find(camera->name());
        const RunSettings& settings = camera->settings;
        if (former && former->settings == settings) continue;
        try {
            for_camera(camera->name(), [&] {
                claim_outputs(settings.output, InputFiles(next.inputs));
                for (const SinkSettings& sink : settings.output.sinks)
                    if (is_shared_file(sink)) claimed_alone(sink.path, next.inputs, {});
                if (former && former->chain == camera->chain) return;
                if (context_.downloads && !fetch::missing_for(settings.chain, backend_).empty())
                    fetch::provide(settings.chain, backend_, *context_.downloads);
                std::ranges::move(ChainRunner::prepare(settings.chain, tried, backend_),
                                  std::back_inserter(keeping_models));
                tried.insert(tried.end(), settings.chain.begin(), settings.chain.end());
                require_classes(settings.chain);
            });
        } catch (const UsageError&) {
            throw;
        } catch (const Error&) {
            if (!is_first || context_.stop.stop_requested()) throw;
        }
    }
}

void Site::adopt(SitePlan next) {
    for (const auto& camera : next.cameras) {
        for (const SinkSettings& sink : camera->settings.output.sinks)
            if (is_shared_file(sink))
                context_.shared_outputs->add(
                    sink.path, std::bind_front(claimed_alone, sink.path, next.inputs, context_.log));
        if (const auto former = plan_->find(camera->name());
            !former || former->settings.output != camera->settings.output)
            warn_of_odd_outputs(*camera, next, log_of_camera(context_.log, camera->name()));
    }
    if (next.spec.notes != plan_->spec.notes) std::ranges::for_each(next.spec.notes, context_.log.note);
    std::set<std::filesystem::path> files = next.sources;
    if (!next.spec.file.empty()) files.insert(next.spec.file);
    std::erase_if(watches_, [&](const auto& watch) { return !files.contains(watch.first); });
    // A file may have been saved since it was read, so a new watch has it read once more.
    for (const std::filesystem::path& file : files)
        if (!watches_.contains(file)) watches_.emplace(file, file).first->second.forget();
    if (next.quotas != plan_->quotas) retention_.emplace(next.quotas, context_.log);

    auto adopted = std::make_shared<const SitePlan>(std::move(next));
    {
        const std::lock_guard lock(reading_);
        std::erase_if(failures_, [&](const auto& failure) {
            const auto now = adopted->find(failure.first);
            return !now || now->settings != plan_->find(failure.first)->settings;
        });
        plan_ = std::move(adopted);
        problem_.clear();
    }
    run_cameras();
}

void Site::run_cameras() {
    std::map<std::string, RunSettings> wanted;
    for (const auto& camera : plan_->cameras)
        if (camera->name() != suspended_) wanted[camera->name()] = camera->settings;
    supervisor_.apply(wanted);
}

void Site::suspend(const std::string& name) {
    const std::lock_guard lock(changing_);
    suspended_ = name;
    run_cameras();
}

void Site::follow_files() {
    if (plan_->spec.file.empty()) return;
    bool is_due = reload_due_ && Clock::now() >= *reload_due_;
    for (auto& [file, watch] : watches_) is_due |= watch.poll();
    if (is_due) reload();
}

void Site::reload() {
    const std::shared_ptr<const SitePlan> former = plan_;
    const std::string file = former->spec.file;
    reload_due_.reset();
    try {
        SitePlan next = plan_site(load_site(file, former->spec.further), role_, numbers_);
        if (!Options<HardwareSpec>::declared().are_equal(next.spec.cameras.front().run.hardware,
                                                         former->spec.cameras.front().run.hardware))
            throw UsageError("other hardware takes a restart");
        check(next, false);
        const auto is_same = [](const auto& one, const auto& other) {
            return one->settings == other->settings;
        };
        const bool is_news = !problem_.empty() || !std::ranges::equal(next.cameras, former->cameras, is_same);
        adopt(std::move(next));
        if (is_news) context_.log.note("applied " + file);
    } catch (const std::exception& error) {
        reload_due_ = Clock::now() + 5s;  // What mends it may be a file that is not watched yet.
        if (problem_ != error.what() && !context_.stop.stop_requested())
            context_.log.warn(fmt::format("{}; the cameras go on as they were", error.what()));
        const std::lock_guard lock(reading_);
        problem_ = error.what();
    }
}

/// A file that stands in for a camera simply ends. Whatever fails is tried again, ever less often.
void Site::revive_cameras() {
    for (const auto& [name, run] : supervisor_.runs()) {
        const RunStatus status = run->status();
        std::unique_lock lock(reading_);
        if (!status.failure) {
            if (status.frames > 0 && (status.seconds > 30 || status.state == RunStatus::State::ended))
                failures_.erase(name);
            continue;
        }
        Failure& failure = failures_[name];
        if (!failure.retry_at) {
            failure.retry_at = Clock::now() + std::exchange(failure.pause, std::min<std::chrono::seconds>(
                                                                               2 * failure.pause, 60s));
            const std::string reason = reason_of(status.failure);
            if (std::exchange(failure.reason, reason) == reason || context_.stop.stop_requested()) continue;
            lock.unlock();
            log_of_camera(context_.log, name).warn(reason + "; it has failed, and is tried again");
        } else if (Clock::now() >= *failure.retry_at) {
            failure.retry_at.reset();
            lock.unlock();
            supervisor_.remove(name);
            supervisor_.start(name, plan_->find(name)->settings);
        }
    }
}

void Site::tune(const std::string& name, const std::function<void(Chain&)>& change) {
    const std::lock_guard lock(changing_);
    const std::filesystem::path file = plan_->spec.file;
    const auto is_pending = [](const auto& watch) { return watch.second.is_pending(); };
    if (!file.empty() && std::ranges::any_of(watches_, is_pending)) reload();
    if (!problem_.empty())
        throw SiteFileRefused("the site's file has a mistake, so nothing is saved into it; mend that first");
    const std::shared_ptr<const CameraPlan> former = plan_->find(name);
    if (!former) throw UsageError("there is no such camera any more");

    Chain chain = former->chain;
    change(chain);
    if (chain == former->chain) return;
    const auto camera = std::make_shared<CameraPlan>(*former);
    camera->set_chain(std::move(chain));
    const auto next = std::make_shared<SitePlan>(*plan_);
    std::ranges::replace(next->cameras, former, std::shared_ptr<const CameraPlan>(camera));

    const bool runs = name != suspended_;
    if (runs)
        supervisor_.retune(name, camera->settings.chain);
    else
        check(*next, false);
    try {
        if (!file.empty()) save(next->spec, name, camera->chain);
    } catch (const Error&) {
        if (runs) supervisor_.retune(name, former->settings.chain);
        throw;
    }
    const std::lock_guard publishing(reading_);
    plan_ = next;
}

void Site::save(SiteSpec& spec, const std::string& name, const Chain& chain) {
    std::string text = site_text_with(spec, name, chain);
    if (read_text_file(spec.file, max_settings_bytes) != spec.text)
        throw SiteFileRefused("the site's file has just been saved by somebody else; try again");
    replace_file(spec.file, text);
    spec.text = std::move(text);
    // Reading the whole site again would hold up the next change of a slider that is being dragged.
    watches_.at(spec.file).accept();
    reload_due_ = Clock::now() + 2s;
}

}  // namespace framelane
