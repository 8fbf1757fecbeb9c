#pragma once

#include <deque>
#include <filesystem>

#include "pipeline/chain/watchers.hpp"
#include "pipeline/review/edits.hpp"

namespace framelane::gui {

/// The chain being edited, with its history and its file. Changes that are not saved are kept in a draft,
/// one of `unsaved_chains`. The reviewer's edits share the history, so that there is one undo.
class ChainDocument {
public:
    ChainDocument(Chain initial, std::filesystem::path file);

    // Panels change these freely.
    Chain chain;
    review::Edits edits;

    /// Makes all changes since the last call one step of the history. Returns whether there were any.
    bool commit();
    bool can_undo() const { return !past_.empty(); }
    bool can_redo() const { return !future_.empty(); }
    void undo() { travel(past_, future_); }
    void redo() { travel(future_, past_); }

    /// Changes the edits now and throughout the history, without a step of its own.
    void amend(const std::function<void(review::Edits&)>& change);
    /// The same for code that has been saved, as a file has only one version.
    void amend(const SavedCode& code);

    const std::filesystem::path& file() const { return file_; }
    bool is_modified() const { return !saved_ || chain != *saved_; }
    /// Empty while there is none.
    const std::filesystem::path& draft() const { return draft_; }

    // These throw `Error`, and then have changed nothing.

    /// It can be undone, and a draft of the chain that it replaces stays.
    void replace(Chain loaded, std::filesystem::path file);
    void restore(Chain loaded, const std::filesystem::path& draft);
    void save(const std::filesystem::path& file);
    /// It has been saved by other means.
    void mark_saved();
    /// Writes the draft, or removes it if it is no longer needed.
    void update_draft();

private:
    struct State {
        Chain chain;
        review::Edits edits;
    };

    void travel(std::deque<State>& from, std::deque<State>& to);

    State committed_;
    std::optional<Chain> saved_, drafted_;
    std::deque<State> past_, future_;
    std::filesystem::path file_, draft_;
};

}  // namespace framelane::gui
