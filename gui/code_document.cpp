#include "gui/code_document.hpp"

#include <utility>

#include "pipeline/base/draft.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/code/program.hpp"
#include "pipeline/libav/digest.hpp"

namespace framelane::gui {

CodeDocument::CodeDocument(std::filesystem::path file)
    : file_(std::move(file)),
      draft_(state_folder() / "unsaved" /
             (Digest().add(weakly_canonical(absolute(file_.path())).string()).finish() + ".cu")),
      stored_(code::read_kernel(file_.path())),
      text_(stored_) {
    std::error_code ignored;

    if (!exists(draft_, ignored)) return;
    text_ = code::read_kernel(draft_);
    is_outdated_ = last_write_time(draft_, ignored) < last_write_time(file_.path(), ignored);
}

void CodeDocument::edit(std::string text) {
    text_ = std::move(text);
    if (is_modified()) return replace_file(draft_, text_);
    is_outdated_ = false;
    std::error_code ignored;
    remove(draft_, ignored);
}

void CodeDocument::save() {
    replace_file(file_.path(), text_);
    stored_ = text_;
    revert();
}

bool CodeDocument::refresh() {
    if (!file_.poll()) return false;
    const bool was_modified = is_modified();
    if (const std::string now = code::read_kernel(file_.path()); std::exchange(stored_, now) == now)
        return false;
    is_outdated_ = was_modified;
    if (!was_modified) text_ = stored_;
    return !was_modified;
}

}  // namespace framelane::gui
