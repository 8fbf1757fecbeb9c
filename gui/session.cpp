#include "gui/session.hpp"

#include <malloc.h>

#include <utility>

#include "gui/user_files.hpp"
#include "gui/window.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/chain_review.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/output/output_names.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane::gui {

Session::Session(ViewerSettings settings, const Backend& backend, const Log& terminal)
    : notices(terminal),
      document(std::move(settings.chain), std::move(settings.preset)),
      backend_(backend),
      terminal_(terminal),
      log_(notices.log()),
      watcher_(std::move(settings.watcher)),
      is_offline_(settings.is_offline),
      sent_chain_(document.chain) {
    look_for_missing();
    input_.decoder = settings.input.decoder;
    input_.timeout = settings.input.timeout;
    if (settings.input.name.empty()) return;
    begin_opening(std::move(settings.input));
    opening_is_fatal_ = true;
}

Session::~Session() {
    attempt([&] { keep_unsaved_chain(); });
}

void Session::keep_unsaved_chain() {
    attempt([&] { document.update_draft(); });
    if (!document.draft().empty())
        terminal_.note("the unsaved chain is kept in " + document.draft().string() +
                       "; the Presets menu offers it");
    else if (document.is_modified())
        terminal_.warn("the unsaved chain was: " + chain_text(document.chain));
}

void Session::look_for_missing() {
    if (!is_offline_) missing_ = fetch::missing_for(document.chain, backend_);
}

void Session::fetch_missing() {
    fetch_ = std::make_unique<FetchJob>(missing_, backend_, log_);
}

void Session::attempt(const std::function<void()>& work) {
    log_.warn_if_fails(work);
}

bool Session::refresh() {
    bool changed = notices.drop_old();
    changed |= finish_opening();
    if (auto chain = watcher_ ? watcher_->poll(log_) : std::nullopt; chain && *chain != document.chain) {
        attempt([&] { document.replace(std::move(*chain), document.file()); });
        changed = true;
    }
    if (export_ && export_->has_ended()) {
        export_.reset();
        changed = true;
    }
    if (fetch_ && fetch_->has_ended()) {
        fetch_.reset();
        look_for_missing();
        sent_chain_.clear();  // So that the chain is tried again.
        changed = true;
    }
    retiring_.remove_if(
        [](const auto& done) { return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    if (!player_) return changed;

    const Player::Status before = std::exchange(status_, player_->status());
    if (status_.failure && !before.failure) attempt([&] { std::rethrow_exception(status_.failure); });
    if (labels && status_.shown != before.shown) {
        // A frame may have been under way when the chain changed.
        if (before.busy && !status_.busy && status_.played == before.played) labels->forget();
        labels->check(status_.shown->view);
    }
    changed |= speed.update(status_);
    return changed || status_.shown != before.shown || status_.problem != before.problem ||
           status_.busy != before.busy;
}

Player::Controls Session::effective_controls() const {
    Player::Controls effective = controls;
    effective.paused |= is_scrubbing;
    // A rectangle cuts away what it is drawn on, so that is shown instead.
    const auto drawn = std::ranges::find(document.chain, drawing, &StageSettings::id);
    if (drawn != document.chain.end() && drawn->type->shape == Shape::rectangle)
        effective.inspection = {
            .stage_id = drawing, .input_instead = true, .with_histogram = controls.inspection.with_histogram};
    return effective;
}

void Session::apply(bool in_gesture) {
    const auto is_running = [&](const std::string& id) {
        const auto stage = std::ranges::find(document.chain, id, &StageSettings::id);
        return stage != document.chain.end() && stage->enabled;
    };
    if (!is_running(drawing)) drawing.clear();
    if (!is_running(controls.inspection.stage_id)) controls.inspection.stage_id.clear();

    const Player::Controls wanted = effective_controls();
    const auto update = [&](Player& player, const InputSettings& input) {
        if (wanted != sent_controls_) player.set_controls(wanted);
        if (document.chain != sent_chain_) player.set_chain(chain_for(document.chain, input.name));
    };
    if (player_) update(*player_, input_);
    if (opening_) update(*opening_, opening_input_);
    if (labels &&
        (document.chain != sent_chain_ || wanted.inspection.stage_id != sent_controls_.inspection.stage_id))
        labels->forget();
    if (fetch::needs_of(document.chain) != fetch::needs_of(sent_chain_)) look_for_missing();
    sent_controls_ = wanted;
    sent_chain_ = document.chain;
    if (in_gesture) return;
    document.commit();
    attempt([&] { document.update_draft(); });
}

void Session::open(const std::string& name) {
    begin_opening({.name = name, .reads_folder = true, .decoder = input_.decoder, .timeout = input_.timeout});
}

void Session::begin_opening(InputSettings input) {
    retire(std::move(opening_));
    opening_is_fatal_ = false;
    opening_input_ = std::move(input);
    opening_ = std::make_unique<Player>(opening_input_, chain_for(document.chain, opening_input_.name),
                                        effective_controls(), backend_, log_, Window::wake);
}

bool Session::finish_opening() {
    if (!opening_) return false;
    const Player::Status status = opening_->status();
    if (!status.shown && status.failure) {
        retire(std::move(opening_));
        if (opening_is_fatal_) std::rethrow_exception(status.failure);
        attempt([&] { std::rethrow_exception(status.failure); });
        return true;
    }
    if (!status.shown) return false;

    if (player_) labels.reset();
    retire(std::exchange(player_, std::move(opening_)));
    input_ = opening_input_;
    status_ = {};
    speed = {};
    std::error_code ignored;
    if (input_.format.empty()) {
        try {
            note_recent_input(status.info->repeatable
                                  ? std::filesystem::absolute(input_.name, ignored).string()
                                  : input_.name);
        } catch (const Error& error) {
            terminal_.note(error.what());
        }
    }
    return true;
}

/// Closing waits for the frame under way, which may take long.
void Session::retire(std::unique_ptr<Player> player) {
    if (!player) return;
    retiring_.push_back(std::async(std::launch::async, [closing = std::move(player)]() mutable {
        closing.reset();
        malloc_trim(0);  // Its frames were in the heaps of threads that have ended.
    }));
}

void Session::open_any(const std::filesystem::path& path) {
    if (lowercase(path.extension().string()) == ".toml") return load_preset(path);
    if (path != "-" && find_sink_type(path, Content::results) != nullptr) return load_labels(path);
    open(path);
}

void Session::load_preset(const std::string& name_or_path) {
    const std::filesystem::path file = absolute(find_preset(name_or_path));
    document.replace(framelane::load_preset(file), is_built_in(file) ? "" : file);
    review_preset(file, log_);
    if (watcher_) watcher_.emplace(file, std::vector<std::string>());
}

void Session::save_preset(const std::filesystem::path& path) {
    check_output_name(path, log_);
    files_in_use().refuse(path);
    document.save(path);
    // The file now holds what the command line had overridden.
    if (watcher_) watcher_.emplace(path, std::vector<std::string>());
    log_.note("Saved " + path.string());
}

void Session::load_labels(const std::filesystem::path& path) {
    labels = LabelCheck(path, log_);
    if (status_.shown) labels->check(status_.shown->view);
}

InputFiles Session::files_in_use() const {
    InputFiles files(export_ ? export_inputs_ : nullptr);
    SequenceIndex sequences;
    files.add_input(input_, sequences);
    if (opening_) files.add_input(opening_input_, sequences);
    files.add_chain(chain_for(document.chain, input_.name));
    if (labels) files.add_file(labels->path());
    return files;
}

RunSettings Session::run_settings(const std::filesystem::path& output) const {
    if (!player_) throw Error("nothing is open");
    check_output_name(output, log_);
    review_chain(document.chain, log_);
    const auto in_use = std::make_shared<InputFiles>(files_in_use());
    in_use->add_file(document.file());
    return {.input = input_,
            .chain = chain_for(document.chain, input_.name),
            .output = single_output(output, overlays.annotations),
            .other_inputs = in_use};
}

void Session::snapshot(const std::filesystem::path& path) {
    const RunSettings settings = run_settings(path);
    player_->snapshot(settings.output, claim_outputs(settings));
}

void Session::record(const std::filesystem::path& path) {
    const RunSettings settings = run_settings(path);
    player_->record(settings.output, claim_outputs(settings));
}

void Session::start_export(const std::filesystem::path& path) {
    RunSettings settings = run_settings(path);
    settings.input.live = Live::off;
    claim_outputs(settings);
    export_inputs_ = settings.other_inputs;
    export_ = std::make_unique<ExportJob>(std::move(settings), path.string(), backend_, log_, Window::wake);
}

void Session::toggle_pause() {
    const bool has_run_out = status_.at_end && is_seekable() && !controls.loop;
    if (has_run_out) player_->seek(0);
    controls.paused = !has_run_out && !controls.paused;
}

void Session::seek(double time) {
    apply(true);
    player_->seek(time);
}

void Session::step(int frames) {
    controls.paused = true;
    apply(true);
    player_->step(frames);
}

}  // namespace framelane::gui
