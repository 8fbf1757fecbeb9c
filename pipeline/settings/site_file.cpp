#include "pipeline/settings/site_file.hpp"

#include <fmt/format.h>

#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/output/video/video_settings.hpp"
#include "pipeline/settings/options_reader.hpp"

namespace framelane {
namespace {

constexpr int site_version = 1;

/// A camera is always live, follows its files, and goes on where it has ended.
constexpr std::array<std::string_view, 7> keys_without_effect{"jobs",  "resume",    "refresh", "dry_run",
                                                              "watch", "overwrite", "quiet"};

/// `[defaults]`, or one camera's table.
struct Section {
    std::string name, place;
    Arguments arguments;
    /// Also those that give no argument, such as an empty list.
    std::set<std::string> keys;
};

void check_camera_name(const std::string& name) {
    constexpr size_t longest = 64;
    const auto is_unfit = [](unsigned char letter) { return letter < ' ' || letter == 127 || letter == '/'; };
    if (name.find_first_not_of(". ") == std::string::npos || name.size() > longest ||
        std::ranges::any_of(name, is_unfit))
        throw UsageError(fmt::format(
            "a camera's name goes into files' names, so it is one line of 1 to {} bytes, without '/'",
            longest));
}

class SiteReader : OptionsReader {
public:
    SiteReader(SiteSpec& site, const std::string& only) : OptionsReader(site.file), site_(site) {
        read(site.text, [&](const toml::table& root) { read_root(root, only); });
    }

    Section defaults;
    std::vector<Section> cameras;

private:
    void read_root(const toml::table& root, const std::string& only) {
        constexpr std::array<std::string_view, 4> keys{"version", "database", "defaults", "camera"};
        read_version(root, site_version, "sites");
        if (root.contains("stage")) throw UsageError("this is a preset, not a site; give it to --preset");
        for (const auto& [key, node] : in_written_order(root)) {
            point_at(*node);
            if (std::ranges::count(run_options(), key, &OptionInfo::name) > 0)
                throw UsageError(key + " belongs under [defaults], or under a camera such as [camera.door]");
        }
        check_keys(root, keys);
        if (const toml::node* name = root.get("database")) {
            const Arguments named = read_option(find_run_option("totals"), *name);
            if (!name->is_string() || !named.front().text.ends_with(".sqlite") ||
                is_address(named.front().text))
                throw UsageError("database must be a file's name that ends in .sqlite");
            site_.database = (path().parent_path() / named.front().text).lexically_normal();
        }
        if (const toml::node* shared = root.get("defaults")) defaults = read_section("defaults", *shared);
        const toml::node* all = root.get("camera");
        if (all != nullptr) point_at(*all);
        if (all == nullptr || !all->is_table() || all->as_table()->empty())
            throw UsageError("a site needs a section for each camera, with its name, such as [camera.door]");
        if (all->as_table()->size() > max_cameras)
            throw UsageError(fmt::format("a site may have at most {} cameras", max_cameras));
        read_cameras(*all->as_table(), only);
    }

    void read_cameras(const toml::table& all, const std::string& only) {
        std::map<std::string, std::string> by_topic;
        for (const auto& [name, node] : in_written_order(all)) {
            point_at(*node);
            if (!node->is_table()) throw UsageError("give each camera a name, as in [camera.door]");
            check_camera_name(name);
            if (const auto [first, is_new] = by_topic.emplace(plain_name(name), name); !is_new)
                throw UsageError(fmt::format("'{}' and '{}' would both be '{}' in topics; rename one",
                                             first->second, name, first->first));
            if (only.empty() || only == name) cameras.push_back(read_section(name, *node));
        }
    }

    Section read_section(const std::string& name, const toml::node& table) {
        point_at(table);
        if (!table.is_table()) throw UsageError(fmt::format("write {0} as a section: [{0}]", name));
        Section section{name, fmt::format("{}:{}", path().string(), table.source().begin.line)};
        for (const auto& [key, node] : in_written_order(*table.as_table())) {
            point_at(*node);
            const RunOption& option = find_run_option(key);
            if (std::ranges::count(keys_without_effect, key) > 0) {
                site_.notes.push_back(fmt::format("{}:{}: {} has no effect in a site", path().string(),
                                                  node->source().begin.line, key));
                continue;
            }
            section.keys.insert(key);
            std::ranges::move(read_option(option, *node), std::back_inserter(section.arguments));
        }
        return section;
    }

    SiteSpec& site_;
};

bool is_override(const Argument& argument) {
    return argument.option->name == "set";
}

/// Whoever names a camera's video after the time does not mean one endless file.
void give_recordings_segments(OutputSpec& output) {
    constexpr double ten_minutes = 600;
    auto video = output.values.get<VideoSettings>();
    if (video.segment || std::ranges::none_of(output.pictures, names_segments)) return;
    video.segment = ten_minutes;
    output.values.put(video);
}

/// Gives a camera those of the defaults that suit it.
class Defaults {
public:
    explicit Defaults(Arguments arguments) : all_(std::move(arguments)) {}

    RunSpec spec_for(const Section& camera, const Arguments& own, const std::filesystem::path& database) {
        Arguments inherited = all_;
        std::erase_if(inherited, [&](const Argument& argument) {
            return argument.option->type != OptionType::table &&
                   camera.keys.contains(std::string(argument.option->name));
        });
        drop_unmet_needs(inherited, own);
        drop_foreign_overrides(inherited, own);
        while (true) {
            RunSpec spec = make_spec(overridden(inherited, own));
            if (std::ranges::count(spec.output.events, database, normal_path) == 0)
                spec.output.events.push_back(database);
            give_recordings_segments(spec.output);
            try {
                spec.output.sinks({});
                return spec;
            } catch (const IdleOption& idle) {
                const RunOption* option = &find_run_option(idle.name);
                if (const auto culprit = std::ranges::find(own, option, &Argument::option);
                    culprit != own.end())
                    throw UsageError(fmt::format("{}: {}", culprit->place, idle.what()));
                if (std::erase_if(inherited, [&](const Argument& each) { return each.option == option; }) ==
                    0)
                    throw;
            }
        }
    }

    /// A misspelt stage would otherwise be passed over in silence.
    void refuse_unused_overrides() const {
        for (const Argument& argument : all_)
            if (is_override(argument) && !used_.contains(argument.text))
                throw UsageError(
                    fmt::format("{}: set: no camera has a stage '{}'", argument.place, stage_of(argument)));
    }

private:
    static std::filesystem::path normal_path(const std::string& name) {
        return std::filesystem::path(name).lexically_normal();
    }

    static std::string_view stage_of(const Argument& argument) {
        return trimmed(std::string_view(argument.text).substr(0, argument.text.find_first_of(".=")));
    }

    static void drop_unmet_needs(Arguments& inherited, const Arguments& own) {
        const Arguments all = overridden(inherited, own);
        const auto is_given = [&](std::string_view name) {
            return std::ranges::any_of(all, [&](const Argument& each) { return each.option->name == name; });
        };
        std::erase_if(inherited, [&](const Argument& argument) {
            return !argument.option->needs.empty() && std::ranges::none_of(argument.option->needs, is_given);
        });
    }

    void drop_foreign_overrides(Arguments& inherited, const Arguments& own) {
        if (std::ranges::none_of(inherited, is_override)) return;
        Arguments bare = overridden(inherited, own);
        std::erase_if(bare, is_override);
        ChainSpec stages = make_spec(bare).chain;
        stages.allows_code = true;
        const Chain chain = stages.make();
        std::erase_if(inherited, [&](const Argument& argument) {
            if (!is_override(argument)) return false;
            if (std::ranges::count(chain, stage_of(argument), &StageSettings::id) == 0) return true;
            used_.insert(argument.text);
            return false;
        });
    }

    Arguments all_;
    std::set<std::string> used_;
};

void check_camera(const CameraSpec& camera, const CameraSpec& first, const std::string& place) {
    const auto refuse = [&](const std::string& reason) {
        throw UsageError(fmt::format("{}: {} {}", place, camera.name, reason));
    };
    const std::vector<std::string>& inputs = camera.run.inputs;
    if (inputs.size() != 1 || inputs.front().empty() || inputs.front() == "-")
        refuse("needs one input, such as input = \"rtsp://camera/live\"");
    if (const std::string& input = inputs.front();
        is_address(input) && input.find('@', input.find('#')) != std::string::npos)
        refuse("has a # in its password; in an address, write that as %23, and an @ as %40");
    if (camera.run.input.live == Live::off) refuse("is a camera, and so is always live; leave out live");
    if (!Options<HardwareSpec>::declared().are_equal(camera.run.hardware, first.run.hardware))
        refuse(fmt::format(
            "has other hardware than {}; put backend, device, threads and inference under [defaults]",
            first.name));
}

}  // namespace

SiteSpec load_site(const std::filesystem::path& path, const Arguments& further) {
    const std::filesystem::path file = absolute(path).lexically_normal();
    return parse_site(read_text_file(file, max_settings_bytes), file, further);
}

SiteSpec parse_site(std::string text, const std::filesystem::path& path, const Arguments& further,
                    const std::string& only) {
    SiteSpec site{path, std::move(text), further, std::filesystem::path(path).replace_extension(".sqlite")};
    const SiteReader reader(site, only);
    Defaults defaults(rebased(reader.defaults.arguments, path.parent_path()));
    for (const Section& section : reader.cameras) {
        // An input of a device is no path, and the defaults may be what says so.
        Arguments own = section.arguments;
        if (!section.keys.contains("input_format"))
            std::ranges::copy_if(
                reader.defaults.arguments, std::back_inserter(own),
                [](const Argument& argument) { return argument.option->name == "input_format"; });
        own = overridden(rebased(std::move(own), path.parent_path()), further);
        CameraSpec& camera =
            site.cameras.emplace_back(CameraSpec{section.name, defaults.spec_for(section, own, site.database),
                                                 !section.keys.contains("keep_size")});
        camera.run.chain.job = path;
        check_camera(camera, site.cameras.front(), section.place);
    }
    if (only.empty()) defaults.refuse_unused_overrides();
    return site;
}

}  // namespace framelane
