#include "pipeline/base/assets.hpp"

#include <algorithm>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {

std::filesystem::path& program_file() {
    static std::filesystem::path file = "/proc/self/exe";
    return file;
}

std::filesystem::path assets_folder() {
    // Unlike `canonical`, this works for a program that has been replaced since it started.
    const std::filesystem::path& file = program_file();
    const auto home = (is_symlink(file) ? file.parent_path() / read_symlink(file) : file).parent_path();
    for (const char* candidate : {"../share/framelane", "assets", "../assets", "../../assets"})
        if (is_directory(home / candidate / "presets")) return canonical(home / candidate);
    throw Error("the built-in models and presets are missing; looked for assets/ beside and above " +
                home.string());
}

std::filesystem::path users_file(std::string_view kind, const std::string& name_or_path,
                                 std::span<const std::string_view> known_names) {
    std::filesystem::path path = name_or_path;
    if (std::error_code ignored; !path.has_extension() && !path.has_parent_path() && !exists(path, ignored))
        throw UsageError(unknown_name(kind, name_or_path, known_names));
    return path;
}

std::filesystem::path find_model(const std::string& name_or_path, std::span<const std::string_view> built_in,
                                 std::string_view extension) {
    if (std::ranges::count(built_in, name_or_path) > 0)
        return assets_folder() / "models" / (name_or_path + std::string(extension));
    return users_file("model", name_or_path, built_in);
}

std::filesystem::path built_in_model_file(const std::string& name) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(assets_folder() / "models", ignored))
        if (entry.path().stem() == name) return entry.path();
    return {};
}

}  // namespace framelane
