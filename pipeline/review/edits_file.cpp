#include "pipeline/review/edits_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include <unistd.h>
#include "kernels/error.hpp"
#include "pipeline/base/json_text.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/toml_file.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/frame/source_frame.hpp"

namespace framelane::review {
namespace {

using Keys = std::vector<std::string_view>;

class EditsReader : TomlReader {
public:
    using TomlReader::TomlReader;

    EditsFile read_file(std::string_view text) {
        EditsFile file;
        read(text, [&](const toml::table& root) { file = read_root(root); });
        return file;
    }

private:
    EditsFile read_root(const toml::table& root) {
        if (root.contains("stage")) throw UsageError("this is a preset, and not a file of edits");
        version_ = read_version(root, edits_version, "edits");
        check_keys(root, Keys{"version", "video", "seen", "keep", "dismiss", "split", "join", "hide", "mask",
                              "mute"});
        EditsFile file;
        Edits& edits = file.edits;
        if (const toml::node* video = root.get("video")) edits.video = read_video(*video);
        if (const toml::node* seen = root.get("seen")) file.seen = read_frames(*seen, "seen");
        edits.keeps = read_all(root, "keep", &EditsReader::read_boxed_place);
        edits.dismissals = read_all(root, "dismiss", &EditsReader::read_boxed_place);
        edits.splits = read_all(root, "split", &EditsReader::read_place);
        edits.joins = read_all(root, "join", &EditsReader::read_join);
        edits.hides = read_all(root, "hide", &EditsReader::read_hide);
        edits.masks = read_all(root, "mask", &EditsReader::read_mask);
        edits.mutes = read_all(root, "mute", &EditsReader::read_mute);
        return file;
    }

    template <class Edit>
    std::vector<Edit> read_all(const toml::table& root, std::string_view kind,
                               Edit (EditsReader::*read_one)(const toml::table&)) {
        std::vector<Edit> all;
        const toml::node* tables = root.get(kind);
        if (tables == nullptr || (tables->is_array() && tables->as_array()->empty())) return all;
        point_at(*tables);
        if (!tables->is_array_of_tables())
            throw UsageError(fmt::format("start each with a line [[{}]], in double brackets", kind));
        for (const toml::node& table : *tables->as_array())
            all.push_back((this->*read_one)(*table.as_table()));
        return all;
    }

    VideoIdentity read_video(const toml::node& node) {
        point_at(node);
        if (!node.is_table()) throw UsageError("the viewer writes the line 'video'; remove this one");
        const toml::table& table = *node.as_table();
        check_keys(table, Keys{"name", "digest"});
        return {text_of(required(table, "name"), "name"), text_of(required(table, "digest"), "digest")};
    }

    Place read_place(const toml::table& table) {
        check_keys(table, Keys{"frame", "at"});
        return place_in(table);
    }

    Place read_boxed_place(const toml::table& table) {
        check_keys(table, Keys{"frame", "at", "box"});
        Place place = place_in(table);
        if (table.contains("box")) place.box = box_in(table);
        return place;
    }

    Box box_in(const toml::table& table) {
        return box_from(numbers_of(required(table, "box"), 4, "box is [x, y, width, height]"));
    }

    Place place_in(const toml::table& table) {
        const int64_t frame = frame_of(number_of(required(table, "frame"), "frame"));
        const auto at = numbers_of(required(table, "at"), 2, "at is [x, y]");
        return {frame, {position_of(at[0]), position_of(at[1])}};
    }

    std::array<Place, 2> read_join(const toml::table& table) {
        constexpr std::string_view form = "places is [[frame, x, y], [frame, x, y]]";
        check_keys(table, Keys{"places"});
        const toml::array* rows = required(table, "places").as_array();
        std::array<Place, 2> places;
        if (rows == nullptr || rows->size() != places.size()) throw UsageError(std::string(form));
        for (size_t i = 0; i < places.size(); ++i) {
            const auto row = numbers_of((*rows)[i], 3, form);
            places[i] = {frame_of(row[0]), {position_of(row[1]), position_of(row[2])}};
        }
        return places;
    }

    DrawnBox read_hide(const toml::table& table) {
        constexpr std::string_view form = "boxes is a list of one or more [frame, x, y, width, height]";
        check_keys(table, Keys{"boxes", "placed", "size"});
        std::optional<std::set<int64_t>> placed;
        if (const toml::node* node = table.get("placed")) placed = read_frames(*node, "placed");
        const toml::array* rows = required(table, "boxes").as_array();
        if (rows == nullptr || rows->empty()) throw UsageError(std::string(form));

        DrawnBox drawn{.size = read_size(table)};
        std::set<int64_t> frames;
        for (const toml::node& node : *rows) {
            const auto row = numbers_of(node, 5, form);
            const int64_t frame = frame_of(row[0]);
            if (!frames.insert(frame).second)
                throw UsageError(
                    fmt::format("frame {} has two boxes; give each thing a [[hide]] of its own", frame));
            drawn.keyframes.push_back(
                {frame, box_from(std::span(row).subspan(1)), placed && !placed->contains(frame)});
        }
        std::ranges::sort(drawn.keyframes, {}, &Keyframe::frame);
        return drawn;
    }

    Mask read_mask(const toml::table& table) {
        check_keys(table, Keys{"box", "size"});
        return {box_in(table), read_size(table)};
    }

    std::optional<Size> read_size(const toml::table& table) {
        const toml::node* node = table.get("size");
        if (node == nullptr) return std::nullopt;
        constexpr std::string_view form = "size is the picture's [width, height], in whole pixels";
        const auto sides = numbers_of(*node, 2, form);
        for (const double side : sides)
            if (side < 1 || side > max_side || side != std::floor(side)) throw UsageError(std::string(form));
        return Size{static_cast<int>(sides[0]), static_cast<int>(sides[1])};
    }

    Mute read_mute(const toml::table& table) {
        check_keys(table, Keys{"start", "end", "tone", "also_from_first_frame"});
        Mute mute{{time_of(table, "start"), time_of(table, "end")}};
        if (mute.seconds.high <= mute.seconds.low) throw UsageError("the end must be later than the start");
        mute.also_from_first_frame = flag_in(table, "also_from_first_frame").value_or(version_ == 1);
        mute.tone = flag_in(table, "tone").value_or(false);
        return mute;
    }

    std::optional<bool> flag_in(const toml::table& table, std::string_view key) {
        const toml::node* flag = table.get(key);
        if (flag == nullptr) return std::nullopt;
        point_at(*flag);
        if (!flag->is_boolean()) throw UsageError(fmt::format("{} is true or false, without quotes", key));
        return flag->as_boolean()->get();
    }

    std::set<int64_t> read_frames(const toml::node& node, std::string_view key) {
        point_at(node);
        if (!node.is_array()) throw UsageError(fmt::format("{} is a list of frames, such as [10, 70]", key));
        std::set<int64_t> frames;
        for (const toml::node& element : *node.as_array())
            frames.insert(frame_of(number_of(element, "frame")));
        return frames;
    }

    const toml::node& required(const toml::table& table, std::string_view key) {
        const toml::node* node = table.get(key);
        point_at(node != nullptr ? *node : table);
        if (node == nullptr) throw UsageError(fmt::format("'{}' is missing here", key));
        return *node;
    }

    double time_of(const toml::table& table, std::string_view key) {
        const toml::node& node = required(table, key);
        if (const auto* text = node.as_string()) return parse_time(text->get());
        // TOML takes 00:01:30 without quotes for a time of day.
        if (const auto time = node.value<toml::time>())
            return (time->hour * 60 + time->minute) * 60 + time->second + time->nanosecond / 1e9;
        const double seconds = number_of(node, key);
        if (seconds < 0) throw UsageError("times count from 0");
        return seconds;
    }

    double number_of(const toml::node& node, std::string_view name) {
        point_at(node);
        const auto number = node.is_number() ? node.value<double>() : std::nullopt;
        if (!number || !std::isfinite(*number))
            throw UsageError(fmt::format("{} must be a number, without quotes", name));
        return *number;
    }

    std::vector<double> numbers_of(const toml::node& node, size_t count, std::string_view form) {
        point_at(node);
        if (!node.is_array() || node.as_array()->size() != count) throw UsageError(std::string(form));
        std::vector<double> numbers;
        for (const toml::node& element : *node.as_array())
            numbers.push_back(number_of(element, "each value"));
        return numbers;
    }

    static int64_t frame_of(double number) {
        if (number < 0 || number > 1e12 || number != std::floor(number))
            throw UsageError(fmt::format("{} is no frame; they are whole numbers that count from 0", number));
        return static_cast<int64_t>(number);
    }

    static double position_of(double number) {
        if (std::abs(number) > 2 * max_side)
            throw UsageError(fmt::format("{} px is beyond any picture", number));
        return number;
    }

    static Box box_from(std::span<const double> row) {
        if (row[2] <= 0 || row[3] <= 0) throw UsageError("a box's width and height must be above 0");
        return {position_of(row[0]), position_of(row[1]), position_of(row[2]), position_of(row[3])};
    }

    int version_ = edits_version;
};

std::string box_text(const Box& box) {
    return fmt::format("{}, {}, {}, {}", box.x, box.y, box.width, box.height);
}

std::string place_table(std::string_view kind, const Place& place) {
    return fmt::format("\n[[{}]]\nframe = {}\nat = [{}, {}]\n{}", kind, place.frame, place.at.x, place.at.y,
                       place.box ? fmt::format("box = [{}]\n", box_text(*place.box)) : "");
}

std::string size_line(const std::optional<Size>& size) {
    return size ? fmt::format("size = [{}, {}]\n", size->width, size->height) : "";
}

std::string hide_text(const DrawnBox& hide) {
    std::string text = "\n[[hide]]\nboxes = [\n";
    std::vector<int64_t> placed;
    for (const Keyframe& key : hide.keyframes) {
        text += fmt::format("  [{}, {}],\n", key.frame, box_text(key.box));
        if (!key.is_followed) placed.push_back(key.frame);
    }
    text += "]\n";
    if (placed.size() < hide.keyframes.size())
        text += fmt::format("placed = [{}]\n", fmt::join(placed, ", "));
    return text + size_line(hide.size);
}

}  // namespace

std::filesystem::path edits_beside(const std::filesystem::path& input) {
    const std::filesystem::path named = input.has_filename() ? input : input.parent_path();
    return named.string() + ".edits.toml";
}

std::filesystem::path spare_edits_folder() {
    return state_folder() / "edits";
}

std::filesystem::path usual_edits_path(const std::filesystem::path& input, const std::string& digest) {
    std::error_code ignored;
    std::filesystem::path beside = edits_beside(absolute(input, ignored));
    std::filesystem::path spare = spare_edits_folder() / digest / beside.filename();
    const bool can_write = access(beside.parent_path().c_str(), W_OK) == 0;
    return exists(beside, ignored) || (can_write && !exists(spare, ignored)) ? beside : spare;
}

std::string read_edits_text(const std::filesystem::path& path) {
    constexpr size_t most_bytes = 16 << 20;
    return read_text_file(path, most_bytes);
}

EditsFile parse_edits(std::string_view text, const std::filesystem::path& path) {
    return EditsReader(path).read_file(text);
}

std::string edits_text(const EditsFile& file) {
    const Edits& edits = file.edits;
    std::string text = fmt::format("version = {}\n", edits_version);
    if (edits.video) {
        // A file's name may be any bytes, and TOML takes only UTF-8.
        const std::string name = nlohmann::json::parse(json_string(edits.video->name));
        text += fmt::format("video = {{ name = {}, digest = {} }}\n", toml_string(name),
                            toml_string(edits.video->digest));
    }
    if (!file.seen.empty()) text += fmt::format("seen = [{}]\n", fmt::join(file.seen, ", "));
    for (const Place& place : edits.keeps) text += place_table("keep", place);
    for (const Place& place : edits.dismissals) text += place_table("dismiss", place);
    for (const Place& place : edits.splits) text += place_table("split", place);
    for (const auto& [a, b] : edits.joins)
        text += fmt::format("\n[[join]]\nplaces = [[{}, {}, {}], [{}, {}, {}]]\n", a.frame, a.at.x, a.at.y,
                            b.frame, b.at.x, b.at.y);
    for (const DrawnBox& hide : edits.hides) text += hide_text(hide);
    for (const Mask& mask : edits.masks)
        text += fmt::format("\n[[mask]]\nbox = [{}]\n{}", box_text(mask.box), size_line(mask.size));
    for (const Mute& mute : edits.mutes)
        text += fmt::format("\n[[mute]]\nstart = {}\nend = {}\n{}{}", mute.seconds.low, mute.seconds.high,
                            mute.tone ? "tone = true\n" : "",
                            mute.also_from_first_frame ? "also_from_first_frame = true\n" : "");
    return text;
}

std::string edits_json(const Edits& edits) {
    std::ostringstream json;
    json << toml::json_formatter(toml::parse(edits_text({edits})));
    return json.str();
}

}  // namespace framelane::review
