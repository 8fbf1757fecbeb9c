#include "gui/file_chooser.hpp"

#include <algorithm>
#include <utility>

#include "gui/widgets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/output/output_files.hpp"

namespace framelane::gui {
namespace {

namespace fs = std::filesystem;

fs::path home_folder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "/";
}

/// Also through a folder that is still to be made, and for a numbered sequence.
bool is_taken(const fs::path& output) {
    SequenceIndex sequences;
    return is_present(output) || !existing_files(output, true, sequences).empty();
}

}  // namespace

void FileChooser::ask(Request request) {
    request_ = std::move(request);
    name_ = request_->suggested_name;
    std::error_code ignored;
    enter(folder_.empty() ? fs::current_path(ignored) : folder_);
}

void FileChooser::enter(const fs::path& folder) {
    std::error_code reason, ignored;
    folder_ = weakly_canonical(folder, ignored);
    entries_.clear();
    to_replace_.clear();
    for (fs::directory_iterator it(folder_, reason); it != fs::directory_iterator(); it.increment(reason)) {
        const std::string name = it->path().filename();
        const bool is_file = !it->is_directory(ignored);
        const bool is_wanted = !is_file || std::ranges::count(request_->extensions,
                                                              lowercase(it->path().extension().string())) > 0;
        if (lists_all_ || (is_wanted && !name.starts_with('.')))
            entries_.push_back({is_file, lowercase(name), name});
    }
    std::ranges::sort(entries_);
    problem_ = reason ? folder_.string() + ": " + reason.message() : "";
    wants_keyboard_ = true;
}

void FileChooser::draw_places() {
    if (ImGui::Button("Up")) enter(folder_.parent_path());
    ImGui::SameLine();
    if (ImGui::Button("Home")) enter(home_folder());
    ImGui::SameLine();
    if (ImGui::Checkbox("All files", &lists_all_)) enter(folder_);
    ImGui::SameLine(0, em(1));
    text(shortened(folder_, ImGui::GetContentRegionAvail().x), colors::dim);
}

void FileChooser::draw_entries() {
    std::optional<Entry> clicked;
    const auto rows_below = static_cast<float>(3 + request_->option_rows);
    ImGui::BeginChild("entries", {0, -rows_below * ImGui::GetFrameHeightWithSpacing()}, true);
    ImGuiListClipper visible;
    visible.Begin(static_cast<int>(entries_.size()));
    while (visible.Step())
        for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
            const Entry& entry = entries_[i];
            ImGui::PushID(i);
            if (ImGui::Selectable("##entry", entry.name == name_, ImGuiSelectableFlags_AllowDoubleClick))
                clicked = entry;
            ImGui::PopID();
            ImGui::SameLine(em(0.7F));
            text(entry.is_file ? entry.name : entry.name + "/",
                 entry.is_file ? colors::text : colors::accent);
        }
    if (entries_.empty()) text("No files of this kind here.", colors::dim);
    ImGui::EndChild();

    if (!clicked) return;
    const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    if (clicked->is_file) name_ = clicked->name;
    if (twice && clicked->is_file) submit();
    if (!twice && !clicked->is_file) enter(folder_ / clicked->name);
}

void FileChooser::submit() {
    const std::string typed(trimmed(name_));
    const bool saves = !request_->suggested_name.empty();
    fs::path path = typed == "~"              ? home_folder()
                    : typed.starts_with("~/") ? home_folder() / typed.substr(2)
                                              : folder_ / typed;
    std::error_code ignored;
    wants_keyboard_ = true;
    if (is_directory(path, ignored)) {
        name_ = request_->suggested_name;
        return enter(path);
    }
    if (saves && !path.has_extension()) path += request_->extensions.at(0);
    if (saves && is_taken(path) && std::exchange(to_replace_, path) != path) {
        problem_ = path.filename().string() + " exists. Replace it?";
        return;
    }
    const bool is_address = !saves && !exists(path, ignored) &&
                            (typed.find("://") != std::string::npos || typed.starts_with("camera:"));
    try {
        request_->take(is_address ? typed : path.string());
        if (!is_address && is_directory(path.parent_path(), ignored)) folder_ = path.parent_path();
        request_.reset();
    } catch (const std::exception& error) {
        problem_ = error.what();
        to_replace_.clear();
    }
}

void FileChooser::draw(bool escape) {
    if (!request_) return;
    const std::string title = request_->title + "###chooser";
    if (!ImGui::IsPopupOpen(title.c_str())) ImGui::OpenPopup(title.c_str());
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize(
        {std::min(em(40), screen.x), request_->extensions.empty() ? 0 : std::min(em(29), screen.y)});
    if (!ImGui::BeginPopupModal(title.c_str(), nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove))
        return;

    const Request request = *request_;  // Submitting ends it.
    if (!request.extensions.empty()) {
        draw_places();
        draw_entries();
    }
    if (request.draw_options) request.draw_options();
    if (std::exchange(wants_keyboard_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-1);
    const std::string before = name_;
    bool submitted = edit_text("##name", "A name or a path", name_,
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    if (name_ != before) {
        problem_.clear();
        to_replace_.clear();
    }

    const float buttons = 2 * (em(5) + ImGui::GetStyle().ItemSpacing.x),
                left = ImGui::GetWindowWidth() - buttons - em(0.3F);
    const float top = ImGui::GetCursorPosY();
    ImGui::PushTextWrapPos(left - em(0.5F));
    text(problem_.empty() ? request.hint : problem_, problem_.empty() ? colors::dim : colors::problem);
    ImGui::PopTextWrapPos();
    ImGui::SetCursorPos({left, top + ImGui::GetFrameHeightWithSpacing()});
    submitted |= ImGui::Button(to_replace_.empty() ? request.verb.c_str() : "Replace", {em(5), 0});
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {em(5), 0}) || escape) request_.reset();
    if (submitted && request_) submit();
    if (!request_) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

}  // namespace framelane::gui
