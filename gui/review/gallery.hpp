#pragma once

#include "gui/review/pointing.hpp"
#include "gui/review/portrait_textures.hpp"
#include "pipeline/review/gallery.hpp"

namespace framelane::gui {

/// All tracks as cards, in place of the picture. Many can be selected, and kept or dismissed in one step.
class Gallery {
public:
    bool is_open = false;

    static bool can_show(const Session& session);
    void draw(Session& session, PortraitTextures& textures);

    bool has_selection() const { return !selected_.empty(); }
    void select_all();
    /// Throws `Error`.
    void judge(Session& session, review::Verdict verdict);
    /// Drops the selection, or if there is none, closes.
    void escape();

private:
    void renew(const Session& session);
    void sort_by(review::CardOrder order);
    std::vector<review::Card> selection() const;
    void draw_bar(Session& session);
    void draw_cards(Session& session, PortraitTextures& textures);
    void take_click(Session& session, size_t index, size_t portrait);

    std::shared_ptr<const review::Review> review_;  // The cards point into it.
    std::vector<review::Card> cards_;
    review::CardOrder order_ = review::CardOrder::time;
    review::Portraits examples_;
    std::set<PersonTag> selected_;
    std::optional<PersonTag> last_clicked_;
    bool scrolls_to_top_ = false;
};

}  // namespace framelane::gui
