#pragma once

#include <filesystem>
#include <string>

#include "pipeline/base/file_watch.hpp"

namespace framelane::gui {

/// A kernel's file in the editor. What is typed but not saved is kept in a draft, and is there again when the
/// file is next opened, because a kernel can take the whole program down. Its calls throw `Error`.
class CodeDocument {
public:
    explicit CodeDocument(std::filesystem::path file);

    const std::filesystem::path& file() const { return file_.path(); }
    const std::string& text() const { return text_; }
    bool is_modified() const { return text_ != stored_; }
    /// Whether saving would replace what another program has written meanwhile.
    bool is_outdated() const { return is_outdated_ && is_modified(); }

    void edit(std::string text);
    void save();
    void revert() { edit(stored_); }
    /// Follows the file, unless there are changes. Returns whether the text is another now.
    bool refresh();

private:
    FileWatch file_;
    std::filesystem::path draft_;
    std::string stored_, text_;
    bool is_outdated_ = false;
};

}  // namespace framelane::gui
