#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace framelane::gui {

/// A dialog that asks for a file, by browsing or by typing its path.
class FileChooser {
public:
    struct Request {
        std::string title, verb, hint;
        /// Of the files that are listed. The first is added to a name to save that has none. Without any, it
        /// asks only for text.
        std::vector<std::string_view> extensions;
        /// If there is one, the file is to be written, and replacing one has to be confirmed.
        std::string suggested_name;
        /// What it throws is shown, and the dialog stays. A URL or `camera:N` is passed on as typed.
        std::function<void(const std::string&)> take;
        /// Draws further choices below the files, in `option_rows` rows.
        std::function<void()> draw_options;
        int option_rows = 0;
    };

    void ask(Request request);
    /// `escape` says that the key was pressed.
    void draw(bool escape);

private:
    struct Entry {
        bool is_file;
        std::string sort_key, name;

        auto operator<=>(const Entry&) const = default;
    };

    void enter(const std::filesystem::path& folder);
    void draw_places();
    void draw_entries();
    void submit();

    std::optional<Request> request_;
    std::filesystem::path folder_, to_replace_;
    std::vector<Entry> entries_;
    std::string name_, problem_;
    bool wants_keyboard_ = false, lists_all_ = false;
};

}  // namespace framelane::gui
