#include "pipeline/chain/preset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/draft.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/toml_file.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

constexpr size_t max_file_bytes = 1 << 20;

class PresetReader : TomlReader {
public:
    using TomlReader::TomlReader;

    Chain read_chain(std::string_view text) {
        Chain chain;
        read(text, [&](const toml::table& root) { chain = read_root(root); });
        return chain;
    }

private:
    Chain read_root(const toml::table& root) {
        read_version(root, preset_version, "presets");
        check_keys(root, std::array<std::string_view, 2>{"version", "stage"});

        const toml::node* stages = root.get("stage");
        if (stages == nullptr) throw UsageError("there is no stage; start each with a line [[stage]]");
        point_at(*stages);
        if (!stages->is_array_of_tables())
            throw UsageError("start each stage with a line [[stage]], in double brackets");
        Chain chain;
        for (const toml::node& table : *stages->as_array()) {
            chain.push_back(read_stage(*table.as_table()));
            Chain so_far = chain;
            point_at(table);
            assign_ids(so_far);  // Here, so that a clash is reported at its own line.
        }
        assign_ids(chain);
        return chain;
    }

    StageSettings read_stage(const toml::table& table) {
        point_at(table);
        if (!table.contains("name")) throw UsageError("this stage has no name");
        StageSettings stage(find_stage_type(text_of(*table.get("name"), "name")));
        if (const toml::node* id = table.get("id")) stage.id = text_of(*id, "id");
        // Files come first, because one of code declares the other parameters.
        const std::vector<Param> declared = stage.params();
        for (const Param& param : declared) {
            const toml::node* node = table.get(param.name);
            if (node == nullptr || param.kind != ParamKind::file) continue;
            Value value = value_of(*node);
            if (const auto* name = std::get_if<std::string>(&value);
                name != nullptr && !name->empty() && param.is_path(value))
                value = (fs::absolute(path()).parent_path() / *name).string();
            stage.set(param.name, value);
        }
        for (const auto& [key, node] : table) {
            const auto param = std::ranges::find(declared, key.str(), &Param::name);
            const bool is_file = param != declared.end() && param->kind == ParamKind::file;
            if (key != "name" && key != "id" && !is_file) stage.set(key.str(), value_of(node));
        }
        return stage;
    }

    Value value_of(const toml::node& node) {
        point_at(node);
        if (node.is_string()) return node.as_string()->get();
        if (node.is_boolean()) return node.as_boolean()->get();
        if (!node.is_array()) return number_of(node);
        if (node.as_array()->is_homogeneous(toml::node_type::string)) {
            std::string names;
            for (const toml::node& element : *node.as_array()) names += element.as_string()->get() + ",";
            return names;
        }
        std::vector<double> numbers;
        for (const toml::node& element : *node.as_array()) numbers.push_back(number_of(element));
        return numbers;
    }

    static double number_of(const toml::node& node) {
        if (node.is_integer()) return static_cast<double>(node.as_integer()->get());
        if (node.is_floating_point()) return node.as_floating_point()->get();
        throw UsageError("a value is a number, true or false, text in quotes, or a list of numbers or names");
    }
};

std::string toml_text(const Value& value) {
    if (const auto* list = std::get_if<std::vector<double>>(&value))
        return fmt::format("[{}]", fmt::join(*list, ", "));
    const auto* text = std::get_if<std::string>(&value);
    return text == nullptr ? to_text(value) : toml_string(*text);
}

}  // namespace

std::vector<std::string> built_in_presets() {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(assets_folder() / "presets"))
        names.push_back(entry.path().stem());
    std::ranges::sort(names);
    return names;
}

bool is_built_in(const fs::path& preset) {
    return preset.parent_path() == assets_folder() / "presets";
}

fs::path find_preset(const std::string& name_or_path) {
    fs::path path = name_or_path;
    if (names_a_path(path)) return path;
    const auto names = built_in_presets();
    if (std::ranges::find(names, name_or_path) != names.end())
        return assets_folder() / "presets" / (name_or_path + ".toml");
    if (std::error_code ignored; is_regular_file(path, ignored)) return path;
    throw UsageError(
        unknown_name("preset", name_or_path, std::vector<std::string_view>(names.begin(), names.end())));
}

Chain load_preset(const fs::path& path) {
    return parse_preset(read_text_file(path, max_file_bytes), path);
}

Chain parse_preset(std::string_view text, const fs::path& path) {
    return PresetReader(path).read_chain(text);
}

void refuse_code(const Chain& chain, const fs::path& preset) {
    if (const auto files = code_files(chain); !files.empty())
        throw UsageError(
            fmt::format("{} runs the code in {}, which can do whatever you can; read that, and then add "
                        "--allow-code",
                        preset.string(), fmt::join(files, " and ")));
}

std::string preset_text(const Chain& chain, const fs::path& path) {
    std::string text = fmt::format("version = {}\n", preset_version);
    for (const StageSettings& stage : chain) {
        text += fmt::format("\n[[stage]]\nname = \"{}\"\nid = {}\nenabled = {}\n", stage.type->name,
                            toml_text(stage.id), stage.enabled);
        for (size_t i = 0; i < stage.values.size(); ++i) {
            const Param& param = stage.params()[i];
            Value value = stage.values[i];
            // Or reading it back would take it for the user's choice.
            if (param.is_on_for_low_latency && value == Value(false) &&
                !stage.turned_off.contains(param.name))
                continue;
            if (param.is_path(value))
                value = ("." / fs::proximate(std::get<std::string>(value), fs::absolute(path).parent_path()))
                            .string();
            text += fmt::format("{} = {}\n", param.name, toml_text(value));
        }
    }
    return text;
}

void save_preset(const Chain& chain, const fs::path& path) {
    // A preset has at least one stage.
    replace_file(path, preset_text(chain.empty() ? parse_chain("source") : chain, path));
}

}  // namespace framelane
