#include "gui/session.hpp"

#include <fmt/format.h>

#include <utility>

#include "gui/sound_device.hpp"
#include "gui/user_files.hpp"
#include "gui/window.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/output/output_names.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/run/fetch/fetch.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane::gui {

Session::Session(ViewerSettings settings, const Backend& backend, const Log& terminal)
    : notices(terminal),
      document(std::move(settings.chain), settings.unapproved ? "" : settings.preset),
      approval(settings.spec.chain.allows_code),
      backend_(backend),
      terminal_(terminal),
      log_(notices.log()),
      watcher_(std::move(settings.watcher)),
      spec_(settings.spec),
      camera_(std::move(settings.camera)),
      save_to_wall_(std::move(settings.save_to_wall)),
      first_input_(settings.input),
      first_edits_(spec_.edits),
      first_stream_(std::move(settings.stream)),
      sent_chain_(document.chain),
      open_sound_device_(default_sound_device(log_)) {
    approval.trust(document.chain);
    if (settings.unapproved)
        approval.submit(std::move(*settings.unapproved), [this, file = settings.preset](Chain chain) {
            document.replace(std::move(chain), file);
        });
    look_for_missing();
    if (settings.input.name.empty()) return;
    begin_opening(std::move(settings.input));
    opening_is_fatal_ = true;
}

Session::~Session() {
    if (export_) {
        export_->stop();
        report_export();
    }
    attempt([&] { keep_unsaved_chain(); });
    if (reviewer_ && reviewer_->store() != nullptr && !reviewer_->store()->failure().empty())
        terminal_.warn("the edits that could not be saved were: " + review::edits_json(document.edits));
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
    if (!spec_.offline) missing_ = fetch::missing_for(document.chain, backend_);
}

void Session::fetch_missing() {
    const auto work = [this, names = missing_](Download& task) {
        const auto show = [&](const std::string& line) {
            task.update([&](std::string& shown) { shown = line; });
        };
        show("Connecting");
        try {
            for (const std::string& name : names) fetch::get(name, backend_, {log_, show, task.stop_token()});
        } catch (const std::exception& error) {
            if (!task.stop_token().stop_requested()) log_.warn(error.what());
        }
    };
    fetch_ = std::make_unique<Download>(work, Window::wake);
}

void Session::attempt(const std::function<void()>& work) {
    log_.warn_if_fails(work);
}

bool Session::refresh() {
    bool changed = notices.drop_old();
    changed |= finish_opening();
    if (auto chain = watcher_ ? watcher_->poll(log_) : std::nullopt; chain && *chain != document.chain) {
        attempt([&] {
            approval.submit(std::move(*chain),
                            [this](Chain saved) { document.replace(std::move(saved), document.file()); });
        });
        changed = true;
    }
    for (const SavedCode& code : code_watcher_.poll(document.chain, log_)) {
        document.amend(code);
        changed = true;
    }
    if (export_ && export_->status().state == RunStatus::State::ended) {
        report_export();
        export_.reset();
        changed = true;
    }
    if (fetch_ && fetch_->has_ended()) {
        fetch_.reset();
        look_for_missing();
        sent_setup_ = {};  // So that the chain is tried again.
        if (reviewer_) reviewer_->retry_analysis();
        changed = true;
    }
    if (!player_) return changed;

    const Player::Status before = std::exchange(status_, player_->status());
    if (status_.failure && !before.failure) attempt([&] { std::rethrow_exception(status_.failure); });
    if (labels && status_.shown != before.shown) {
        // A frame may have been under way when the chain changed.
        if (before.busy && !status_.busy && status_.played == before.played) labels->forget();
        labels->check(status_.shown->view);
    }
    if (!status_.busy) destination_.reset();
    end_excerpt_if_due();
    if (soundtrack() != nullptr) changed |= std::exchange(sound_shown_, soundtrack()->end()) != sound_shown_;
    changed |= speed.update(status_);
    changed |= reviewer_->refresh(document);
    return changed || status_.totals != before.totals || status_.shown != before.shown ||
           status_.problem != before.problem || status_.busy != before.busy;
}

Player::Controls Session::effective_controls() const {
    Player::Controls effective = controls;
    effective.paused |= is_scrubbing;
    if (is_silent) effective.volume = 0;
    // A rectangle cuts away what it is drawn on, so that is shown instead.
    const auto drawn = std::ranges::find(document.chain, drawing, &StageSettings::id);
    if (drawn != document.chain.end() && drawn->type->shape == Shape::rectangle)
        effective.inspection = {
            .stage_id = drawing, .input_instead = true, .with_histogram = controls.inspection.with_histogram};
    if (shows_original)
        effective.inspection = {.with_before = true, .with_histogram = controls.inspection.with_histogram};
    return effective;
}

ChainSetup Session::setup_for(const InputSettings& input, const Reviewer& reviewer) const {
    const Chain& chain = document.chain;
    const Inspection inspection = effective_controls().inspection;
    const size_t inspected =
        std::ranges::find(chain, inspection.stage_id, &StageSettings::id) - chain.begin();
    const bool looks_inside = inspected + 1 < traits().analysed_length || inspection.hog != HogView::none ||
                              overlays.hits || overlays.height_guides;
    return {chain_for(with_low_latency(chain), input.name, camera_), reviewer.for_player(),
            looks_inside ? review::Detectors::run : review::Detectors::skip};
}

void Session::apply(bool in_gesture) {
    const auto is_running = [&](const std::string& id) {
        const auto stage = std::ranges::find(document.chain, id, &StageSettings::id);
        return stage != document.chain.end() && stage->enabled;
    };
    if (!is_running(drawing)) drawing.clear();
    if (!is_running(controls.inspection.stage_id)) controls.inspection.stage_id.clear();

    // Before a kernel gets to run, as it may crash.
    if (!in_gesture) attempt([&] { document.update_draft(); });
    approval.trust(document.chain);

    // The frames themselves depend on how the chain deinterlaces.
    const InputSettings& latest = opening_ ? opening_input_ : input_;
    if ((opening_ || player_) && document.chain != sent_chain_ &&
        !traits().takes_frames_of(latest.deinterlacing))
        begin_opening(latest);

    const Player::Controls wanted = effective_controls();
    const auto update = [&](Player& player, const InputSettings& input, Reviewer& reviewer,
                            const review::Edits& edits, ChainSetup& sent) {
        reviewer.apply(chain_for(document.chain, input.name, camera_), edits, in_gesture);
        if (wanted != sent_controls_) player.set_controls(wanted);
        if (ChainSetup setup = setup_for(input, reviewer); setup != sent)
            player.set_chain(sent = std::move(setup));
    };
    const bool is_outdated = opening_ && opening_input_.field_rate() != input_.field_rate();
    if (player_ && !is_outdated) update(*player_, input_, *reviewer_, document.edits, sent_setup_);
    if (opening_)
        update(*opening_, opening_input_, *opening_reviewer_, opening_reviewer_->stored_edits(),
               opening_setup_);
    if (labels &&
        (document.chain != sent_chain_ || wanted.inspection.stage_id != sent_controls_.inspection.stage_id))
        labels->forget();
    if (fetch::models_of(document.chain) != fetch::models_of(sent_chain_)) look_for_missing();
    sent_controls_ = wanted;
    sent_chain_ = document.chain;
    if (!in_gesture) document.commit();
}

void Session::open(const std::string& name) {
    const bool is_first = first_input_.name.empty() || first_input_.name == name;
    InputSettings input = is_first ? first_input_ : first_input_.for_another(name);
    input.name = name;
    input.reads_folder = true;
    begin_opening(std::move(input));
}

void Session::begin_opening(InputSettings input) {
    give_up_opening();
    opening_is_fatal_ = false;
    opening_input_ = std::move(input);
    opening_input_.deinterlacing = traits().deinterlacing;
    // Opening the same input again goes on with the same file.
    const bool is_same = reviewer_ && reviewer_->store() != nullptr && opening_input_.name == input_.name;
    opening_reviewer_ = std::make_unique<Reviewer>(
        opening_input_, is_same ? reviewer_->store()->path() : first_edits_, backend_, log_);
    opening_reviewer_->apply(chain_for(document.chain, opening_input_.name, camera_),
                             opening_reviewer_->stored_edits(), false);
    opening_setup_ = setup_for(opening_input_, *opening_reviewer_);
    opening_ = std::make_unique<Player>(opening_input_, opening_setup_, effective_controls(), backend_, log_,
                                        Window::wake, open_sound_device_);
}

void Session::give_up_opening() {
    deleter_.add(std::move(opening_));
    deleter_.add(std::move(opening_reviewer_));
    opening_setup_ = {};
}

bool Session::finish_opening() {
    if (!opening_) return false;
    const Player::Status status = opening_->status();
    if (!status.shown && status.failure) {
        give_up_opening();
        if (opening_is_fatal_) std::rethrow_exception(status.failure);
        attempt([&] { std::rethrow_exception(status.failure); });
        return true;
    }
    if (!status.shown) return false;

    if (player_) labels.reset();
    deleter_.add(std::exchange(player_, std::move(opening_)));
    deleter_.add(std::exchange(reviewer_, std::move(opening_reviewer_)));
    sent_setup_ = std::exchange(opening_setup_, {});
    first_edits_.clear();
    // No undo may bring back the edits of the video before.
    document.amend([stored = reviewer_->stored_edits()](review::Edits& edits) { edits = stored; });
    input_ = opening_input_;
    status_ = {};
    excerpt_.reset();
    speed = {};
    if (!first_stream_.is_empty()) player_->record(std::exchange(first_stream_, {}), OutputFiles(false));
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

void Session::open_any(const std::filesystem::path& path) {
    if (lowercase(path.extension().string()) == ".toml") return load_preset(path);
    if (path != "-" && find_sink_type(path, Content::results) != nullptr) return load_labels(path);
    open(path);
}

void Session::load_preset(const std::string& name_or_path) {
    const std::filesystem::path file = absolute(find_preset(name_or_path));
    approval.submit(framelane::load_preset(file), [this, file](Chain chain) {
        document.replace(std::move(chain), is_built_in(file) ? "" : file);
        warn_of_preset_limits(file, log_);
        if (watcher_) watcher_.emplace(ChainSpec{.preset = file, .allows_code = true});
    });
}

void Session::restore(const std::filesystem::path& draft) {
    approval.submit(framelane::load_preset(draft),
                    [this, draft](Chain chain) { document.restore(std::move(chain), draft); });
}

void Session::save_preset(const std::filesystem::path& path) {
    check_output_name(path, log_);
    files_in_use().refuse(path);
    document.save(path);
    // The file now holds what the command line had overridden.
    if (watcher_) watcher_.emplace(ChainSpec{.preset = path, .allows_code = true});
    log_.note("Saved " + path.string());
}

void Session::save_to_wall() {
    if (!status_.problem.empty())
        throw Error("this chain does not run, so it is not saved: " + status_.problem);
    save_to_wall_(document.chain);
    document.mark_saved();
    log_.note("Saved the chain of " + camera_);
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
    files.add_chain(chain_for(document.chain, input_.name, camera_));
    if (labels) files.add_file(labels->path());
    if (reviewer_ && reviewer_->store() != nullptr) files.add_file(reviewer_->store()->path());
    return files;
}

/// Throws `Error` if what is about to be written would lack a cover that the user has asked for.
void Session::check_hiding() const {
    require_detector(document.chain, document.edits.hides_anything());
    require_classes(chain_for(document.chain, input_.name, camera_));
    if (traits().hides() && reviewer_->is_foreign(document.edits))
        throw Error("these edits are for another video; the Review tab can take them over");
}

RunSettings Session::run_settings(const std::filesystem::path& output) const {
    if (!player_) throw Error("nothing is open");
    check_output_name(output, log_);
    check_hiding();
    return {input_, chain_for(document.chain, input_.name, camera_),
            single_output(output, overlays.annotations)};
}

RunContext Session::run_context() const {
    const auto in_use = std::make_shared<InputFiles>(files_in_use());
    in_use->add_file(document.file());
    return {.log = log_,
            .on_status = [](const RunStatus& /*status*/) { Window::wake(); },
            .yields_to_the_window = true,
            .other_inputs = in_use};
}

void Session::snapshot(const std::filesystem::path& path) {
    const RunSettings settings = run_settings(path);
    player_->snapshot(settings.output, claim_outputs(settings, run_context()));
}

void Session::record(const std::filesystem::path& path) {
    const RunSettings settings = run_settings(path);
    player_->record(settings.output, claim_outputs(settings, run_context()));
}

void Session::stream(const std::string& address) {
    if (!is_address(address)) throw Error("type an address, such as rtsp://localhost:8554/live");
    check_hiding();
    player_->record(single_output(address, overlays.annotations), OutputFiles(false));
}

RunSpec Session::as_run() const {
    const Chain chain =
        status_.info && status_.info->live ? with_low_latency(document.chain) : document.chain;
    RunSpec run{.inputs = {input_.name.empty() ? "INPUT" : input_.name},
                .input = input_,
                .chain = {.pipeline = chain_text(chain)},
                .output = {.results = {"results.jsonl"}},
                .hardware = spec_.hardware,
                .offline = spec_.offline};
    run.input.reads_folder = is_picture_folder(input_);
    const EditsStore* store = reviewer_ ? reviewer_->store() : nullptr;
    if (store == nullptr || !store->exists() || (!traits().hides() && document.edits.hides_anything()))
        return run;
    run.edits = store->path();
    // The viewer takes one file, where `process` would add the one beside the input.
    const std::filesystem::path beside = review::edits_beside(input_.name);
    std::error_code ignored;
    run.no_edits = exists(beside, ignored) && !equivalent(store->path(), beside, ignored);
    return run;
}

void Session::start_export(const std::filesystem::path& path, const ExportChoices& choices) {
    if (choices.end && *choices.end <= choices.start) throw Error("the end must be later than the start");
    RunSettings settings = run_settings(path);
    if (const EditsStore* store = reviewer_->store(); store != nullptr && !store->misreading().empty())
        throw Error("mend the file of edits first: " + store->misreading());
    apply(false);
    settings.input.live = Live::off;
    if (choices.start > input_.start && input_.frames)
        throw Error("a range cannot be exported under --frames");
    settings.input.start = std::max(choices.start, input_.start);
    if (choices.end) settings.input.end = std::min(*choices.end, input_.end.value_or(*choices.end));
    PictureSettings pictures{.quality = choices.quality};
    // What `process` does unasked is left unsaid, so that it knows the file's record.
    if (choices.overlay == traits().hides()) pictures.overlay = choices.overlay;
    VideoSettings video{.no_audio = !choices.sound};
    if (choices.keeps_format != (choices.quality == Quality::lossless))
        video.pixel_format = choices.keeps_format ? PixelFormat::source : PixelFormat::rgb;
    settings.output.sinks.front().values.put(pictures).put(video);
    if (choices.record) settings.output.summary = path.string() + ".json";

    RunContext context = run_context();
    context.analysis = reviewer_->analysis_task();
    settings.edits = reviewer_->stored_edits();
    if (!traits().hides()) {
        settings.edits->hides.clear();
        settings.edits->masks.clear();
    }
    claim_outputs(settings, context);
    export_inputs_ = context.other_inputs;
    export_name_ = path;
    export_ = std::make_unique<Run>(std::move(settings), backend_, std::move(context));
}

void Session::report_export() {
    try {
        const results::Summary summary = export_->wait();
        log_.note(fmt::format("{} {} frames to {}", summary.complete ? "Exported" : "Cancelled after writing",
                              summary.frames, export_name_));
    } catch (const Interrupted&) {
        log_.note("Cancelled the export to " + export_name_);
    } catch (const std::exception& error) {
        log_.warn(fmt::format("the export failed: {}", error.what()));
    }
}

void Session::toggle_pause() {
    const bool has_run_out = status_.at_end && is_seekable() && !controls.loop;
    if (has_run_out) player_->seek({});
    controls.paused = !has_run_out && !controls.paused;
}

void Session::seek(double time) {
    excerpt_.reset();
    apply(true);
    player_->seek({.time = time});
}

void Session::go_to(int64_t frame) {
    controls.paused = true;
    apply(true);
    player_->seek({.index = frame});
    destination_ = frame;
}

void Session::play_once(Range seconds) {
    controls.paused = false;
    seek(seconds.low);
    excerpt_ = {seconds};
}

void Session::visit(const review::Stop& stop) {
    const review::Span frames = stop.frames();
    go_to(frames.first);
    controls.paused = frames.length() == 1;
    excerpt_ = {{time_of(frames.first), time_of(frames.last)}, stop};
}

void Session::end_excerpt_if_due() {
    if (controls.paused) excerpt_.reset();
    if (!excerpt_ || status_.busy) return;
    const SourceFrame& source = shown()->frame.source();
    const bool has_looped = source.time + 2 * source.duration < excerpt_->seconds.low;
    if (source.time < excerpt_->seconds.high && !has_looped && !status_.at_end) return;
    controls.paused = true;
    if (const std::optional<review::Stop> stop = std::exchange(excerpt_, std::nullopt).value().stop) {
        reviewer_->stops().mark_seen(*stop);
        go_to(stop->riskiest().frame);
    }
    Window::wake();
}

double Session::time_of(int64_t frame) const {
    const review::Review& latest = *reviewer_->latest();
    return latest.covers(frame) ? latest.analysis->facts(frame).time
                                : static_cast<double>(frame) / status_.info->frame_rate;
}

int64_t Session::position() const {
    return destination_.value_or(shown()->frame.source().index);
}

void Session::step(int frames) {
    controls.paused = true;
    apply(true);
    player_->step(frames);
}

}  // namespace framelane::gui
