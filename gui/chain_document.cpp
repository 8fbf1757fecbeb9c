#include "gui/chain_document.hpp"

#include <utility>

#include "gui/user_files.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane::gui {

ChainDocument::ChainDocument(Chain initial, std::filesystem::path file)
    : chain(std::move(initial)), committed_{chain}, saved_(chain), file_(std::move(file)) {}

bool ChainDocument::commit() {
    constexpr size_t most_steps = 500;
    if (chain == committed_.chain && edits == committed_.edits) return false;
    past_.push_back(std::exchange(committed_, {chain, edits}));
    if (past_.size() > most_steps) past_.pop_front();
    future_.clear();
    return true;
}

void ChainDocument::travel(std::deque<State>& from, std::deque<State>& to) {
    commit();
    if (from.empty()) return;
    to.push_back(std::exchange(committed_, std::move(from.back())));
    from.pop_back();
    chain = committed_.chain;
    edits = committed_.edits;
}

void ChainDocument::amend(const std::function<void(review::Edits&)>& change) {
    change(edits);
    change(committed_.edits);
    for (auto* states : {&past_, &future_})
        for (State& state : *states) change(state.edits);
}

void ChainDocument::amend(const SavedCode& code) {
    code.apply_to(chain);
    code.apply_to(committed_.chain);
    if (saved_) code.apply_to(*saved_);
    for (auto* states : {&past_, &future_})
        for (State& state : *states) code.apply_to(state.chain);
}

void ChainDocument::replace(Chain loaded, std::filesystem::path file) {
    update_draft();
    draft_.clear();
    drafted_.reset();
    saved_ = chain = std::move(loaded);
    file_ = std::move(file);
    commit();
}

void ChainDocument::restore(Chain loaded, const std::filesystem::path& draft) {
    replace(std::move(loaded), {});
    saved_.reset();
    draft_ = draft;
    drafted_ = chain;
}

void ChainDocument::save(const std::filesystem::path& file) {
    save_preset(chain, file);
    file_ = file;
    if (file == draft_) draft_.clear();
    mark_saved();
}

void ChainDocument::mark_saved() {
    saved_ = chain;
    update_draft();
}

void ChainDocument::update_draft() {
    if (!is_modified()) {
        std::error_code ignored;
        if (!draft_.empty()) remove(std::exchange(draft_, {}), ignored);
        drafted_.reset();
    } else if (drafted_ != chain) {
        const std::filesystem::path draft = draft_.empty() ? new_unsaved_chain() : draft_;
        drafted_ = chain;  // First, so that a failure is reported once.
        save_preset(chain, draft);
        draft_ = draft;
    }
}

}  // namespace framelane::gui
