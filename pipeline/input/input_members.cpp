#include "pipeline/input/input_members.hpp"

#include <glob.h>

#include <algorithm>
#include <fstream>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "pipeline/base/identity.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/folder_listing.hpp"
#include "pipeline/libav/libav.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

namespace framelane {
namespace {

namespace fs = std::filesystem;
using Entries = std::vector<std::string>;

enum class Playlist : uint8_t { none, concat, hls, dash };

Playlist playlist_kind(std::string_view head, const std::string& format) {
    if (format == "concat" || head.starts_with("ffconcat version")) return Playlist::concat;
    if (head.starts_with("#EXTM3U")) return Playlist::hls;
    return lowercase(head).find("<mpd") != std::string::npos ? Playlist::dash : Playlist::none;
}

/// Moves `text` past one word, with FFmpeg's quotes and escapes.
std::string take_token(const char*& text, const char* ends) {
    const Owned<char, av_free> token(allocated(av_get_token(&text, ends)));
    return token.get();
}

std::string glob_literal(std::string_view name) {
    std::string pattern;
    for (const char letter : name) {
        if (std::string_view("*?[\\").find(letter) != std::string::npos) pattern += '\\';
        pattern += letter;
    }
    return pattern;
}

Entries playlist_lines(std::string text) {
    std::ranges::replace(text, '\r', '\n');
    std::istringstream stream(text);
    Entries lines;
    for (std::string line; std::getline(stream, line);) lines.emplace_back(trimmed(line));
    return lines;
}

Entries concat_entries(const std::string& text) {
    Entries names;
    for (const std::string& line : playlist_lines(text)) {
        const char* rest = line.c_str();
        if (take_token(rest, " \t") == "file") names.push_back(glob_literal(take_token(rest, " \t")));
    }
    return names;
}

/// Segments and further lists stand on lines of their own. Keys, headers and renditions are in a tag's URI.
Entries hls_entries(const std::string& text) {
    Entries names;
    for (std::string_view line : playlist_lines(text)) {
        if (line.starts_with('#')) {
            const size_t uri = line.find("URI=");
            if (uri == std::string::npos) continue;
            line.remove_prefix(uri + 4);
            const bool is_quoted = line.starts_with('"');
            line.remove_prefix(is_quoted ? 1 : 0);
            line = line.substr(0, line.find(is_quoted ? '"' : ','));
        }
        if (!line.empty()) names.push_back(glob_literal(line));
    }
    return names;
}

/// Of the fields between dollar signs, all but the representation's id are numbers.
std::string dash_pattern(const std::string& name, const std::string& id) {
    std::istringstream parts(name);
    std::string pattern;
    bool is_field = false;
    for (std::string part; std::getline(parts, part, '$'); is_field = !is_field) {
        if (!is_field)
            pattern += glob_literal(part);
        else if (part.empty())
            pattern += '$';
        else
            pattern += part == "RepresentationID" ? glob_literal(id) : "[0-9]*";
    }
    return pattern;
}

/// A representation inherits the base and the segments' names from the elements around it.
void add_dash_entries(pugi::xml_node node, std::string base, Entries segments, int depth, Entries& names) {
    if (const std::string_view own = trimmed(node.child_value("BaseURL")); !own.empty())
        base = own.starts_with('/') ? std::string(own) : base.substr(0, base.rfind('/') + 1).append(own);
    const auto add_segments_of = [&](pugi::xml_node element) {
        for (const char* key : {"media", "initialization", "sourceURL"})
            if (const auto value = element.attribute(key)) segments.emplace_back(value.value());
    };
    for (const char* kind : {"SegmentTemplate", "SegmentList", "SegmentBase"}) {
        add_segments_of(node.child(kind));
        for (const pugi::xml_node element : node.child(kind)) add_segments_of(element);
    }
    if (node.name() == std::string_view("Representation")) {
        names.push_back(glob_literal(base));
        base.erase(base.rfind('/') + 1);
        for (const std::string& segment : segments)
            names.push_back(dash_pattern(fs::path(base) / segment, node.attribute("id").value()));
    } else if (depth > 0) {
        for (const pugi::xml_node child : node) add_dash_entries(child, base, segments, depth - 1, names);
    }
}

Entries dash_entries(const std::string& text) {
    pugi::xml_document document;
    document.load_string(text.c_str());
    Entries names;
    constexpr int levels = 3;  // Period, AdaptationSet and Representation.
    add_dash_entries(document.document_element(), "", {}, levels, names);
    return names;
}

Entries matches_of(const std::string& pattern) {
    glob_t found{};
    Entries names;
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
        names.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return names;
}

class MemberSearch {
public:
    explicit MemberSearch(SequenceIndex& sequences) : sequences_(sequences) {}

    /// A playlist's entries are relative to `folder`.
    void add(const fs::path& file, const fs::path& folder, const std::string& format = "") {
        if (std::error_code ignored; !exists(file, ignored)) return add_sequence(file);
        const auto identity = identity_of(file);
        if (!identity || !seen_.emplace(*identity, resolved(folder)).second) return;
        files.push_back(file);
        for (const std::string& entry : playlist_entries(playlist_text(file, format), format))
            add_entry(entry, folder);
    }

    /// Any word of a graph that names a file, as in `movie=a.mp4`, counts as read.
    void add_filter_graph(const std::string& graph) {
        for (const char* rest = graph.c_str(); *rest != 0; rest += *rest != 0 ? 1 : 0) {
            const fs::path word = take_token(rest, "=:,;[]");
            add(word, word.parent_path());
        }
    }

    std::vector<fs::path> files;

private:
    static std::string playlist_text(const fs::path& file, const std::string& format) {
        std::ifstream stream(file, std::ios::binary);
        const auto take = [&](uintmax_t most) {
            std::string text(most, '\0');
            stream.read(text.data(), std::ssize(text));
            text.resize(stream.gcount());
            return text;
        };
        const std::string head = take(4096);
        if (playlist_kind(head, format) == Playlist::none) return "";
        constexpr size_t max_playlist_bytes = 64 << 20;
        check_file_size(file, max_playlist_bytes);
        std::error_code ignored;
        return head + take(std::min<uintmax_t>(file_size(file, ignored), max_playlist_bytes));
    }

    void add_sequence(const fs::path& name) {
        if (const auto pattern = SequencePattern::parse(name))
            for (const int64_t number : sequences_.existing(*pattern)) files.push_back(pattern->file(number));
    }

    void add_entry(std::string_view entry, const fs::path& folder) {
        // With a protocol before it, a name is relative to the working folder.
        fs::path base = folder;
        for (const std::string_view protocol : {"crypto+", "crypto:", "file:"})
            if (entry.starts_with(protocol)) {
                entry.remove_prefix(protocol.size());
                base.clear();
            }
        add_sequence(base / entry);
        for (const fs::path file : matches_of(fs::path(glob_literal(base.string())) / entry))
            add(file, file.parent_path());
    }

    SequenceIndex& sequences_;
    std::set<std::pair<FileIdentity, fs::path>> seen_;
};

}  // namespace

Entries playlist_entries(const std::string& text, const std::string& format) {
    switch (playlist_kind(text, format)) {
        case Playlist::concat: return concat_entries(text);
        case Playlist::hls: return hls_entries(text);
        case Playlist::dash: return dash_entries(text);
        case Playlist::none: break;
    }
    return {};
}

std::vector<fs::path> files_of(const InputSettings& input, SequenceIndex& sequences) {
    MemberSearch search(sequences);
    const fs::path name = input.name;
    std::error_code ignored;
    if (input.format == "lavfi") {
        search.add_filter_graph(input.name);
    } else if (name == "-") {
        search.add("/dev/stdin", "", input.format);
    } else if (is_directory(name, ignored)) {
        for (fs::directory_iterator it(name, ignored); it != fs::directory_iterator(); it.increment(ignored))
            if (is_taken_from_folder(*it)) search.files.push_back(it->path());
    } else {
        search.add(name, name.parent_path(), input.format);
    }
    return std::move(search.files);
}

}  // namespace framelane
