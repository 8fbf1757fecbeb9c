// Who may ask the server.
//
// The token is only ever taken from a header. No browser adds that by itself, as it would a cookie, and none
// lets another site's page add it unless we agree, which we never do.
#pragma once

#include <chrono>
#include <mutex>
#include <set>

#include "pipeline/server/http_server.hpp"

namespace framelane::server {

constexpr size_t max_guesses_per_minute = 100;

struct Token {
    std::string text;
    std::filesystem::path file;  ///< It is empty if the environment gave the token.

    /// Takes `FRAMELANE_TOKEN`, or else the one that is kept, which it makes if need be. Throws `Error`.
    static Token provide();
};

/// Throws `HttpError` if a browser says that the request comes from another site's page.
void refuse_other_origins(const Request& request);

class TokenCheck {
public:
    explicit TokenCheck(const std::string& token);

    /// Throws `HttpError`. Any thread may call it.
    void require_token(const Request& request);

private:
    std::string digest_;
    std::mutex mutex_;
    std::chrono::steady_clock::time_point minute_ends_;
    /// By address. A page that repeats an old token is not guessing, and must not lock its user out.
    std::map<std::string, std::set<std::string>> guesses_;
};

}  // namespace framelane::server
