#include "gui/theme.hpp"

#include <cmath>
#include <cstring>
#include <initializer_list>

#include "pipeline/base/font.hpp"

namespace framelane::gui {
namespace {

void load_font(float pixels) {
    ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
    fonts.Clear();
    // Latin, Greek, Cyrillic and punctuation, for file names.
    static constexpr ImWchar ranges[] = {0x20, 0x17f, 0x370, 0x4ff, 0x2010, 0x2027, 0};
    const std::span<const uint8_t> file = font_file();
    void* owned_by_atlas = std::memcpy(IM_ALLOC(file.size()), file.data(), file.size());
    fonts.AddFontFromMemoryTTF(owned_by_atlas, static_cast<int>(file.size()), std::round(18 * pixels),
                               nullptr, ranges);
    ImFontConfig for_code;
    for_code.SizePixels = std::round(13 * pixels);
    fonts.AddFontDefault(&for_code);
}

void set_color(ImU32 color, std::initializer_list<ImGuiCol> roles) {
    for (const ImGuiCol role : roles) ImGui::GetStyle().Colors[role] = ImGui::ColorConvertU32ToFloat4(color);
}

}  // namespace

void apply_theme(float content_scale, float pixels_per_unit) {
    load_font(content_scale);
    ImGui::GetIO().FontGlobalScale = 1 / pixels_per_unit;

    ImGui::GetStyle() = {};
    ImGui::StyleColorsDark();
    set_color(colors::panel, {ImGuiCol_WindowBg, ImGuiCol_ScrollbarBg});
    set_color(IM_COL32(38, 42, 50, 255),
              {ImGuiCol_PopupBg, ImGuiCol_Header, ImGuiCol_MenuBarBg, ImGuiCol_Tab});
    set_color(IM_COL32(48, 53, 63, 255), {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator});
    set_color(IM_COL32(62, 69, 82, 255),
              {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
               ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive, ImGuiCol_TabHovered, ImGuiCol_TabActive,
               ImGuiCol_TitleBgActive, ImGuiCol_Border});
    set_color(IM_COL32(66, 122, 190, 255), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive,
                                            ImGuiCol_ButtonActive, ImGuiCol_PlotHistogram});
    set_color(colors::accent, {ImGuiCol_CheckMark, ImGuiCol_DragDropTarget});
    set_color(colors::text, {ImGuiCol_Text});
    set_color(IM_COL32(0, 0, 0, 140), {ImGuiCol_ModalWindowDimBg});
    set_color(colors::dim, {ImGuiCol_TextDisabled});

    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {12, 10};
    style.FramePadding = {8, 3};
    style.ItemSpacing = {8, 5};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
    style.WindowBorderSize = 0;
    style.ScrollbarSize = 10;
    style.ScaleAllSizes(content_scale / pixels_per_unit);
}

}  // namespace framelane::gui
