#include "gui/edits_store.hpp"

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/draft.hpp"

namespace framelane::gui {

EditsStore::EditsStore(std::filesystem::path path, Log log) : file_(std::move(path)), log_(std::move(log)) {
    if (exists()) read();
}

bool EditsStore::poll() {
    if (!exists()) misreading_.clear();
    return file_.poll() && read();
}

bool EditsStore::read() {
    misreading_.clear();
    try {
        const std::string text = review::read_edits_text(path());
        content_ = review::parse_edits(text, path());
        const bool has_comments = text.find('#') != std::string::npos && text != review::edits_text(content_);
        commented_text_ = has_comments ? text : "";
        return true;
    } catch (const Error& error) {
        misreading_ = error.what();
        log_.warn(misreading_);
        return false;
    }
}

void EditsStore::save(review::EditsFile content) {
    const bool is_due_again = !failure_.empty() && std::chrono::steady_clock::now() > next_try_;
    if ((content == content_ && !is_due_again) || !misreading_.empty() || file_.is_pending()) return;
    content_ = std::move(content);
    try {
        write();
        failure_.clear();
    } catch (const Error& error) {
        if (std::exchange(failure_, error.what()).empty()) log_.warn("the edits are not saved: " + failure_);
        next_try_ = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    }
}

void EditsStore::write() {
    if (!commented_text_.empty()) {
        std::string copy = path().string() + "~";
        for (std::error_code ignored; std::filesystem::exists(copy, ignored);) copy += "~";
        replace_file(copy, commented_text_);
        commented_text_.clear();
        log_.note("The file of edits is written anew. Your version, with its comments, is in " + copy);
    }
    const bool is_new = !exists();
    replace_file(path(), review::edits_text(content_));
    file_.accept();
    if (is_new) log_.note("Edits are saved as you make them, in " + path().string());
}

}  // namespace framelane::gui
