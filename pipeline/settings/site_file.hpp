// Many cameras in one TOML file. docs/site.md describes the format.
#pragma once

#include "pipeline/settings/arguments.hpp"

namespace framelane {

constexpr size_t max_cameras = 1000;

struct CameraSpec {
    std::string name;
    RunSpec run;  ///< It has one input.
    /// Its `keep_size` is that of `[defaults]`, which holds for all such cameras together.
    bool shares_keep_size = false;
};

struct SiteSpec {
    /// These two are empty for a wall of inputs that the command line names.
    std::filesystem::path file;
    std::string text;
    Arguments further;  ///< The command line's, which override those of every camera.
    std::filesystem::path database;
    std::vector<CameraSpec> cameras;  ///< There is at least one, and all have the same hardware.
    std::vector<std::string> notes;   ///< On keys that mean nothing for a camera.
};

/// Throws `Error` that names the file and the line.
SiteSpec load_site(const std::filesystem::path& path, const Arguments& further = {});

/// `path` is where the text came from. With `only`, it leaves out all other cameras.
SiteSpec parse_site(std::string text, const std::filesystem::path& path, const Arguments& further = {},
                    const std::string& only = "");

/// Returns the site's text with that chain for one of its cameras. All comments stay. Throws `Error`.
std::string site_text_with(const SiteSpec& site, const std::string& camera, const Chain& chain);

}  // namespace framelane
