#include "pipeline/assets.hpp"

#include "kernels/error.hpp"

namespace framelane {

std::filesystem::path assets_folder() {
    const auto home = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    for (const char* candidate : {"../share/framelane", "assets", "../assets", "../../assets"})
        if (is_directory(home / candidate / "presets")) return canonical(home / candidate);
    throw Error("the built-in models and presets are missing; looked for assets/ beside and above " +
                home.string());
}

}  // namespace framelane
