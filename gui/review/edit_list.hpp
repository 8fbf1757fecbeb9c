#pragma once

#include "gui/review/review_tools.hpp"

namespace framelane::gui {

/// The edits of a review, grouped by whom they concern. A row leads to its place, or removes its edits.
class EditList {
public:
    /// Needs a frame that is shown.
    void draw(Session& session, ReviewTools& tools);

private:
    enum class Kind : uint8_t { keep, dismissal, split, join, hide, mask, mute };

    struct Row {
        std::string words;
        std::vector<std::pair<Kind, size_t>> edits;  ///< By their places in their lists.
        std::optional<int64_t> frame;
        bool is_heading = false;
    };

    void renew(const Session& session);
    void add_group(std::string title, const std::vector<Row>& rows);
    static void visit(const Row& row, Session& session, ReviewTools& tools);
    static void remove(const Row& row, review::Edits& edits);

    // Finding everybody is too slow for each frame, so the rows are kept until these two change.
    std::shared_ptr<const review::Review> review_;
    review::Edits edits_;
    std::vector<Row> rows_;
};

}  // namespace framelane::gui
