#include "gui/code_approval.hpp"

#include <utility>

#include "pipeline/code/program.hpp"

namespace framelane::gui {
namespace {

std::string plain_path(const std::string& file) {
    std::error_code ignored;
    const std::filesystem::path resolved = std::filesystem::canonical(file, ignored);
    return resolved.empty() ? file : resolved.string();
}

}  // namespace

void CodeApproval::trust(const Chain& chain) {
    const std::vector<std::string> files = code_files(chain);
    if (std::exchange(last_trusted_, files) == files) return;
    for (const std::string& file : files) trusted_.insert(plain_path(file));
}

void CodeApproval::submit(Chain chain, std::function<void(Chain)> take) {
    std::vector<Listing> unknown;
    for (const std::string& file : code_files(chain)) {
        if (allows_all_ || trusted_.contains(plain_path(file))) continue;
        unknown.push_back({plain_path(file), code::read_kernel(file)});
    }
    question_ = std::move(unknown);
    if (question_.empty()) return take(std::move(chain));
    on_approval_ = [chain = std::move(chain), take = std::move(take)] { take(chain); };
}

void CodeApproval::answer(bool approves) {
    question_.clear();
    if (const auto take = std::exchange(on_approval_, nullptr); approves) take();
}

}  // namespace framelane::gui
