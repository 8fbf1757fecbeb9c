#include "pipeline/run/headless/supervisor.hpp"

#include "kernels/error.hpp"
#include "pipeline/run/core/chain_runner.hpp"

namespace framelane {

Supervisor::Supervisor(std::span<const std::unique_ptr<Backend>> devices,
                       std::function<RunContext(const std::string&)> context_for)
    : devices_(devices), context_for_(std::move(context_for)) {}

void Supervisor::apply(const std::map<std::string, RunSettings>& wanted) {
    std::vector<std::string> leaving;
    for (auto& [name, slot] : slots_) {
        if (wanted.contains(name) && update_in_place(slot, wanted.at(name))) continue;
        slot.run->stop();
        leaving.push_back(name);
    }
    for (const std::string& name : leaving) remove(name);  // Their successors may write the same files.
    for (const auto& [name, settings] : wanted)
        if (!slots_.contains(name)) start(name, settings);
}

/// Returns false if the run has to be restarted.
bool Supervisor::update_in_place(Slot& slot, const RunSettings& wanted) {
    if (slot.settings == wanted) return true;
    RunSettings retuned = slot.settings;
    retuned.chain = wanted.chain;
    if (retuned != wanted || !slot.run->can_take(wanted.chain) ||
        slot.run->status().state == RunStatus::State::ended)
        return false;
    try {
        slot.run->reconfigure(wanted.chain);
        slot.settings = wanted;
    } catch (const Error& error) {
        warn_of_refused_chain(slot.log, error.what());
    }
    return true;
}

void Supervisor::retune(const std::string& name, const Chain& chain) {
    Slot& slot = slots_.at(name);
    RunSettings next = slot.settings;
    next.chain = chain;
    const RunStatus status = slot.run->status();
    if (status.state == RunStatus::State::ended || !slot.run->can_take(chain)) {
        ChainRunner::prepare(chain, slot.settings.chain, slot.run->backend());
        check_hiding(next, chain);
        remove(name);
        return start(name, next);
    }
    std::future<std::string> refusal = slot.run->reconfigure(chain);
    const bool has_frames = status.state == RunStatus::State::running && !status.is_offline;
    if (has_frames && refusal.wait_for(std::chrono::seconds(3)) == std::future_status::ready)
        if (const std::string reason = refusal.get(); !reason.empty()) throw UsageError(reason);
    slot.settings = std::move(next);
}

void Supervisor::start(const std::string& name, const RunSettings& settings) {
    std::vector<int> loads(devices_.size());
    for (const auto& [other, slot] : slots_)
        loads[slot.device] += slot.run->status().state == RunStatus::State::ended ? 0 : 1;
    const size_t device = std::ranges::min_element(loads) - loads.begin();
    const RunContext context = context_for_(name);
    Slot slot{settings, device, context.log, std::make_shared<Run>(settings, *devices_[device], context)};
    const std::lock_guard lock(mutex_);
    slots_.emplace(name, std::move(slot));
}

void Supervisor::remove(const std::string& name) {
    const std::shared_ptr<Run> run = slots_.at(name).run;
    run->stop();
    run->wait_for_end();
    const std::lock_guard lock(mutex_);
    slots_.erase(name);
}

Supervisor::Runs Supervisor::runs() const {
    const std::lock_guard lock(mutex_);
    Runs runs;
    for (const auto& [name, slot] : slots_) runs.emplace(name, slot.run);
    return runs;
}

}  // namespace framelane
