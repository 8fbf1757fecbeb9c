#pragma once

#include "pipeline/run/headless/supervisor.hpp"
#include "pipeline/run/site/site_plan.hpp"

namespace framelane {

/// One camera at one moment.
struct CameraView {
    enum class State : uint8_t { online, offline, failed };

    std::shared_ptr<const CameraPlan> plan;
    State state = State::offline;
    RunStatus status;
    std::string reason;  ///< Why it has failed or is offline, if that is known.
    /// The latest, at the end of its chain. It is null if there is none, or if the chain has begun to hide
    /// since.
    std::shared_ptr<const Frame> frame;
    const Backend* backend = nullptr;  ///< The device that has the frame.

    std::string_view state_name() const;
};

/// A change cannot be saved while the user's own last save is still wrong.
struct SiteFileRefused : Error {
    using Error::Error;
};

/// Keeps the cameras of a site running as its files say. Any thread may call anything, but for `close`.
class Site {
public:
    /// Of `context`, it takes the log, the stop and the downloads. The devices outlive it. Throws `Error` for
    /// a mistake in the site, but not for what may mend itself.
    Site(SiteSpec spec, SiteRole role, std::span<const std::unique_ptr<Backend>> devices, RunContext context);
    ~Site();

    /// None of these waits for a change that is under way.
    std::vector<CameraView> cameras() const;
    std::optional<CameraView> camera(const std::string& name) const;
    std::shared_ptr<const SitePlan> plan() const;
    /// Why the last save has changed nothing. It is empty if that was applied.
    std::string problem() const;

    /// Has `change` alter a copy of a camera's chain, runs that, and saves it. Throws `Error`, and has then
    /// changed nothing.
    void tune(const std::string& name, const std::function<void(Chain&)>& change);
    /// Stops one camera, so that something else can open it. An empty name lets it run again.
    void suspend(const std::string& name);

    /// Stops all cameras and completes their outputs. Throws `Error`.
    void close();

private:
    using Clock = std::chrono::steady_clock;

    struct Failure {
        std::string reason;
        std::chrono::seconds pause{1};
        std::optional<Clock::time_point> retry_at;
    };

    RunContext context_for(const std::string& name);
    CameraView view_of(const std::shared_ptr<const CameraPlan>& camera, const Supervisor::Runs& runs) const;
    void check(const SitePlan& next, bool is_first);
    void adopt(SitePlan next);
    void run_cameras();
    void reload();
    void follow_files();
    void revive_cameras();
    void save(SiteSpec& spec, const std::string& name, const Chain& chain);
    void stop_all();

    const SiteRole role_;
    const Backend& backend_;
    const int device_count_;
    RunContext context_;

    mutable std::mutex reading_;
    std::map<std::string, std::string> input_warnings_;  // The latest of each camera.
    // Changing these takes both mutexes.
    std::shared_ptr<const SitePlan> plan_ = std::make_shared<SitePlan>();
    std::string problem_;
    std::map<std::string, Failure> failures_;

    std::mutex changing_;  // It guards these.
    CameraNumbers numbers_;
    std::map<std::filesystem::path, FileWatch> watches_;
    std::optional<Clock::time_point> reload_due_;
    std::optional<Retention> retention_;
    std::string suspended_;
    Supervisor supervisor_;

    std::jthread thread_;
};

}  // namespace framelane
