#include "pipeline/server/access.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "pipeline/base/draft.hpp"
#include "pipeline/base/file_stamp.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/libav/digest.hpp"

namespace framelane::server {
namespace {

void make_token_file(const std::filesystem::path& path) {
    std::array<uint8_t, 20> bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0) cannot_write(path, errno);
    std::error_code ignored;
    create_directories(path.parent_path(), ignored);
    // Its replacement takes these permissions over, and is private before it has the token.
    if (!FileDescriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600))) cannot_write(path, errno);
    Draft draft(path);
    RecordFile file = draft.take_file();
    if (fchmod(file.descriptor(), 0600) != 0) cannot_write(path, errno);
    file.write(fmt::format("{:02x}\n", fmt::join(bytes, "")));
    file.close();
    draft.commit();
}

}  // namespace

Token Token::provide() {
    constexpr size_t longest = 1000;
    Token token{environment_variable("FRAMELANE_TOKEN").value_or("")};
    if (token.text.empty()) {
        token.file = state_folder() / "token";
        if (FileStamp::of(token.file).size == 0) make_token_file(token.file);
        token.text = read_text_file(token.file, longest);
    }
    token.text = std::string(trimmed(token.text));
    const auto is_fit = [](char letter) { return letter > ' ' && letter <= '~'; };
    if (token.text.empty() || token.text.size() > longest || !std::ranges::all_of(token.text, is_fit))
        throw UsageError(
            fmt::format("{}: a token is up to {} letters, digits and signs of ASCII, without spaces",
                        token.file.empty() ? "FRAMELANE_TOKEN" : token.file.string(), longest));
    return token;
}

void refuse_other_origins(const Request& request) {
    const std::string origin = lowercase(request.header("origin")), host = lowercase(request.header("host"));
    if (!origin.empty() && origin != "http://" + host && origin != "https://" + host)
        throw HttpError(403, "another site's page may not use this server");
}

TokenCheck::TokenCheck(const std::string& token) : digest_(sha256_of(token)) {}

void TokenCheck::require_token(const Request& request) {
    constexpr std::string_view scheme = "bearer ";
    constexpr size_t most_addresses = 1000;
    const std::string header = request.header("authorization");
    if (!lowercase(header).starts_with(scheme))
        throw HttpError(401, "send the token, as Authorization: Bearer TOKEN");
    // The time that comparing digests takes says nothing about the token.
    const std::string guess = sha256_of(trimmed(std::string_view(header).substr(scheme.size())));

    const std::lock_guard lock(mutex_);
    if (const auto now = std::chrono::steady_clock::now(); now >= minute_ends_) {
        minute_ends_ = now + std::chrono::minutes(1);
        guesses_.clear();
    }
    // Further addresses count as one.
    const std::string peer =
        guesses_.contains(request.peer) || guesses_.size() < most_addresses ? request.peer : "";
    if (guesses_.contains(peer) && guesses_[peer].size() >= max_guesses_per_minute)
        throw HttpError(429, "too many wrong tokens; try again in a minute");
    if (guess == digest_) return;
    guesses_[peer].insert(guess);
    throw HttpError(401, "that is not the token");
}

}  // namespace framelane::server
