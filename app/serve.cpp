#include <fmt/format.h>
#include <unistd.h>

#include "app/commands.hpp"
#include "pipeline/base/pause.hpp"
#include "pipeline/server/site_server.hpp"

namespace framelane::app {
namespace {

/// A service's log is read by more people than its token is meant for.
std::string how_to_log_in(const server::Listener& listener, const server::Token& token) {
    if (token.file.empty()) return listener.url() + "; the token is that of FRAMELANE_TOKEN";
    if (isatty(STDERR_FILENO) != 0) return fmt::format("{}#token={}", listener.url(), token.text);
    return fmt::format("{}; the token is in {}", listener.url(), token.file.string());
}

void warn_of_exposure(const server::Listener& listener, const server::Token& token, const Log& log) {
    constexpr size_t safe_length = 16;
    if (listener.is_loopback()) return;
    if (!listener.has_tls())
        log.warn("without --tls-cert, anybody on the network's path can read the token and the pictures");
    if (token.text.size() < safe_length)
        log.warn(fmt::format("a token of fewer than {} letters can be guessed", safe_length));
}

}  // namespace

void serve(const ServeOptions& options, const Arguments& further, Console& console,
           const std::stop_token& stop) {
    if (options.site.empty()) throw UsageError("name a site's file, as in: framelane serve site.toml");
    SiteSpec spec = load_site(options.site, further);
    const Log log = console.log();
    server::Listener listener(options.listen);
    const server::Token token = server::Token::provide();
    warn_of_exposure(listener, token, log);
    const std::string greeting =
        fmt::format("Serving {} camera{} at {}", spec.cameras.size(), spec.cameras.size() == 1 ? "" : "s",
                    how_to_log_in(listener, token));

    const RunSpec first = spec.cameras.front().run;
    std::vector<std::unique_ptr<Backend>> devices;
    devices.push_back(first.open_backend(log));
    std::ranges::move(first.hardware.open_others(*devices.front(), log), std::back_inserter(devices));
    Site site(std::move(spec), SiteRole::serve, devices,
              {.log = log, .stop = stop, .downloads = console.fetch_context(stop, first.offline)});
    {
        const server::SiteServer server(site, std::move(listener), token.text);
        console.say(greeting);
        while (!stop.stop_requested())
            pause_until(std::chrono::steady_clock::now() + std::chrono::hours(1), stop);
    }
    site.close();
}

}  // namespace framelane::app
