#include "pipeline/run/site/site_plan.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/review/review.hpp"
#include "pipeline/run/batch/own_edits.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane {
namespace {

OutputSettings camera_outputs(const CameraSpec& camera, size_t number) {
    const OutputSettings patterns = camera.run.make_outputs();
    OutputSettings output = outputs_for(patterns, camera.run.inputs.front(), number, camera.name);
    output.carries_on = true;
    for (size_t i = 0; i < output.sinks.size(); ++i) {
        SinkSettings& sink = output.sinks[i];
        if (!is_address(sink.path)) sink.path = sink.path.lexically_normal();
        if (is_for_all_inputs(patterns.sinks[i])) sink.member = {number, plain_name(camera.name)};
        sink_type_for(sink);
    }
    return output;
}

CameraPlan plan_camera(const CameraSpec& camera, SiteRole role, size_t number) {
    const RunSpec& run = camera.run;
    CameraPlan plan{.settings = {.input = run.input, .name = camera.name}};
    RunSettings& settings = plan.settings;
    settings.input.name = run.inputs.front();
    settings.input.live = Live::on;
    plan.set_chain(run.chain.make());
    if (role == SiteRole::serve) settings.output = camera_outputs(camera, number);
    plan.quota = Quota::of(settings.output);
    // The site enforces it, so another size need not restart the camera.
    for (SinkSettings& sink : settings.output.sinks) sink.values.erase("keep_size");
    if (!run.edits.empty()) {
        settings.edits = review::parse_edits(review::read_edits_text(run.edits), run.edits).edits;
        review::require_hiding(settings.chain, *settings.edits);
    }
    if (!run.no_edits && !is_address(settings.input.name) && is_present(settings.input.name))
        settings.edits = batch::with_own_edits(settings, {.is_reconfigurable = true}, false);
    refuse_uncovering(settings.chain);
    require_detector(settings.chain, settings.edits && settings.edits->hides_anything());
    check_copying(settings, settings.chain);
    return plan;
}

/// Cameras may share only events, totals or a report.
void refuse_clashing_cameras(const SitePlan& plan) {
    struct Use {
        std::string camera;
        std::optional<Content> shared_as;
    };
    std::map<std::filesystem::path, Use> uses;
    const auto add = [&](const std::filesystem::path& path, const Use& use) {
        const auto [first, is_new] =
            uses.emplace(is_address(path) || path == "-" ? path : resolved(path), use);
        const Use& earlier = first->second;
        if (is_new || (use.shared_as && earlier.shared_as == use.shared_as && earlier.camera != use.camera))
            return;
        const std::string name = SinkSettings{path}.name();
        throw UsageError(earlier.camera == use.camera
                             ? fmt::format("{}: {} is named for two outputs", use.camera, name)
                             : fmt::format("{} and {} would both write {}; put {{name}} into that name",
                                           earlier.camera, use.camera, name));
    };
    for (const auto& camera : plan.cameras) {
        const OutputSettings& output = camera->settings.output;
        for (const SinkSettings& sink : output.sinks)
            add(sink.path, {camera->name(), sink.member ? std::optional(sink.content) : std::nullopt});
        if (!output.summary.empty()) add(output.summary, {camera->name()});
    }
}

std::vector<Quota> quotas_of(const SitePlan& plan) {
    std::vector<Quota> quotas(1);
    for (size_t i = 0; i < plan.cameras.size(); ++i) {
        const Quota& own = plan.cameras[i]->quota;
        if (own.outputs.empty()) continue;
        Quota& quota = plan.spec.cameras[i].shares_keep_size ? quotas.front() : quotas.emplace_back();
        quota.bytes = own.bytes;
        quota.outputs.insert(quota.outputs.end(), own.outputs.begin(), own.outputs.end());
    }
    return quotas;
}

void add_sources(SitePlan& plan) {
    const auto inputs = std::make_shared<InputFiles>();
    for (size_t i = 0; i < plan.cameras.size(); ++i) {
        const RunSpec& run = plan.spec.cameras[i].run;
        const RunSettings& settings = plan.cameras[i]->settings;
        plan.sources.insert({run.chain.preset_file(), run.edits});
        for (const std::string& file : code_files(settings.chain)) plan.sources.insert(file);
        inputs->add_file(settings.input.name);
        inputs->add_chain(settings.chain);
    }
    plan.sources.erase("");
    for (const std::filesystem::path& file : plan.sources) inputs->add_file(file);
    if (!plan.spec.file.empty()) inputs->add_file(plan.spec.file);
    plan.inputs = inputs;
}

}  // namespace

void CameraPlan::set_chain(Chain written) {
    chain = std::move(written);
    settings.chain = chain_for(chain, settings.input.name, settings.name);
}

std::shared_ptr<const CameraPlan> SitePlan::find(const std::string& name) const {
    const auto found = std::ranges::find(cameras, name, &CameraPlan::name);
    return found != cameras.end() ? *found : nullptr;
}

SitePlan plan_site(SiteSpec spec, SiteRole role, CameraNumbers& numbers) {
    SitePlan plan{std::move(spec)};
    for (const CameraSpec& camera : plan.spec.cameras)
        for_camera(camera.name, [&] {
            const size_t number = numbers.emplace(camera.name, numbers.size() + 1).first->second;
            plan.cameras.push_back(std::make_shared<CameraPlan>(plan_camera(camera, role, number)));
        });
    refuse_clashing_cameras(plan);
    plan.quotas = quotas_of(plan);
    add_sources(plan);
    return plan;
}

SiteSpec site_of_inputs(const RunSpec& spec) {
    if (spec.inputs.size() > max_cameras)
        throw UsageError(fmt::format("a wall shows at most {} inputs", max_cameras));
    SiteSpec site;
    for (const std::string& input : spec.inputs) {
        CameraSpec camera{short_name_of(input), spec};
        camera.run.inputs = {input};
        while (std::ranges::count(site.cameras, camera.name, &CameraSpec::name) > 0)
            camera.name += fmt::format("_{}", site.cameras.size() + 1);
        site.cameras.push_back(std::move(camera));
    }
    return site;
}

void for_camera(const std::string& name, const std::function<void()>& work) {
    try {
        work();
    } catch (const Interrupted&) {
        throw;
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", name, error.what()));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", name, error.what()));
    }
}

}  // namespace framelane
