// From a site's options to what each of its cameras is to do.
#pragma once

#include "pipeline/output/evidence/retention.hpp"
#include "pipeline/run/headless/run_settings.hpp"
#include "pipeline/settings/site_file.hpp"

namespace framelane {

/// A wall only watches, so that it can stand beside a server of the same site.
enum class SiteRole : uint8_t { serve, watch };

struct CameraPlan {
    Chain chain;  ///< As it is written, with its placeholders.
    RunSettings settings;
    Quota quota;

    const std::string& name() const { return settings.name; }
    void set_chain(Chain written);
};

struct SitePlan {
    SiteSpec spec;
    std::vector<std::shared_ptr<const CameraPlan>> cameras;  ///< In the order of the spec's.
    std::vector<Quota> quotas;
    /// The presets, kernels and edits that it was made from.
    std::set<std::filesystem::path> sources;
    /// What no camera's output may replace.
    std::shared_ptr<const InputFiles> inputs;

    /// Returns null if there is none of that name.
    std::shared_ptr<const CameraPlan> find(const std::string& name) const;
};

/// Each camera gets a number at its first plan and keeps it, so that one's removal restarts no other.
using CameraNumbers = std::map<std::string, size_t>;

/// Throws `Error` that names the camera.
SitePlan plan_site(SiteSpec spec, SiteRole role, CameraNumbers& numbers);

/// Makes a camera of each input.
SiteSpec site_of_inputs(const RunSpec& spec);

/// Does `work`, and puts the camera's name before what that throws.
void for_camera(const std::string& name, const std::function<void()>& work);

}  // namespace framelane
