#include "gui/probe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "pipeline/base/record_file.hpp"
#include "pipeline/base/user_folders.hpp"

namespace framelane::gui::probe {
namespace {

const std::optional<std::string>& probe_file() {
    static const std::optional<std::string> file = environment_variable("FRAMELANE_TEST_PROBE");
    return file;
}

std::map<std::string, std::array<float, 4>>& areas_of_frame() {
    static std::map<std::string, std::array<float, 4>> areas;
    return areas;
}

}  // namespace

void name_area(Id id, ImVec2 low, ImVec2 high) {
    if (probe_file())
        areas_of_frame()[fmt::format("{}", fmt::join(id.begin(), id.end(), "/"))] = {
            low.x, low.y, high.x - low.x, high.y - low.y};
}

void name_item(Id id) {
    name_area(id, ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
}

void publish(const Window& window) {
    const std::optional<std::string>& file = probe_file();
    if (!file) return;
    const nlohmann::json state{{"widgets", std::exchange(areas_of_frame(), {})},
                               {"pointer", window.last_pointer()},
                               {"is_pressed", ImGui::IsAnyMouseDown()},
                               {"is_settled", window.is_settled()}};
    const std::string draft = *file + ".part";
    std::ofstream(draft) << state;
    if (std::rename(draft.c_str(), file->c_str()) != 0) cannot_write(*file, errno);
}

}  // namespace framelane::gui::probe
