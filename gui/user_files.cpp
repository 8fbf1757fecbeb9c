#include "gui/user_files.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "pipeline/base/user_folders.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/output/output_files.hpp"

namespace framelane::gui {

namespace fs = std::filesystem;

std::vector<std::string> recent_inputs() {
    std::vector<std::string> names;
    std::ifstream file(state_folder() / "recent.txt");
    for (std::string line; std::getline(file, line);)
        if (!line.empty()) names.push_back(line);
    return names;
}

void note_recent_input(const std::string& name) {
    constexpr size_t most = 8;
    if (display_name(name) != name || name.find('\n') != std::string::npos) return;
    std::vector<std::string> older = recent_inputs();
    std::erase(older, name);
    older.resize(std::min(older.size(), most - 1));
    std::string text = name + '\n';
    for (const std::string& other : older) text += other + '\n';
    replace_file(state_folder() / "recent.txt", text);
}

std::vector<fs::path> unsaved_chains() {
    std::vector<fs::path> files;
    std::error_code ignored;
    for (fs::directory_iterator it(state_folder() / "unsaved", ignored); it != fs::directory_iterator();
         it.increment(ignored))
        if (it->path().extension() == ".toml") files.push_back(it->path());
    std::ranges::sort(files, std::greater{});
    return files;
}

fs::path new_unsaved_chain() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    for (int number = 0;; ++number) {
        fs::path path = state_folder() / "unsaved" /
                        fmt::format("{:%Y-%m-%d_%H.%M.%S}_{}-{}.toml", local, getpid(), number);
        if (std::error_code ignored; !exists(path, ignored)) return path;
    }
}

}  // namespace framelane::gui
