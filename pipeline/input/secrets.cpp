#include "pipeline/input/secrets.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "pipeline/base/text.hpp"
#include "pipeline/input/input_settings.hpp"

namespace framelane {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view mask = "***", digits = "0123456789";

/// In URLs and among FFmpeg's options. They choose a stream, its form, or how it is carried.
constexpr std::string_view harmless_keys =
    " action analyzeduration audio bitrate buffer_size ca_file cam camera channel chn codec compression "
    "draw_mouse fflags fifo_size flags follow_mouse format fps fpsprobesize framerate height http_persistent "
    "input_format latency listen live_start_index localaddr localport loop max_delay mode overrun_nonfatal "
    "pattern_type pixel_format pkt_size probesize profile proto quality rate reconnect reconnect_streamed "
    "reorder_queue_size res resolution reuse rtsp_flags rtsp_transport rw_timeout safe seekable size "
    "standard start_number stream streamtype subtype timeout timestamps tls_verify transport transportmode "
    "ts type unicast use_wallclock_as_timestamps user username video video_size videocodec width ";

bool is_alphanumeric(unsigned char letter) {
    return std::isalnum(letter) != 0;
}

bool is_harmless(std::string_view key, std::string_view value) {
    // Nobody's secret is a number below 100.
    if (value.size() <= 2 && value.find_first_not_of(digits) == nowhere) return true;
    // Other separators may hide a further pair, as in "user=me_password=x".
    return !key.empty() && key.find(' ') == nowhere &&
           harmless_keys.find(' ' + lowercase(key) + ' ') != nowhere &&
           value.find_first_of("=@:%?#") == nowhere;
}

/// Words and numbers change between letters, capitals and digits seldom, and random text all the time.
bool looks_random(std::string_view part) {
    const auto kind = [](unsigned char letter) {
        return std::isdigit(letter) != 0 ? 0 : std::islower(letter) != 0 ? 1 : 2;
    };
    if (part.size() == 36 && std::ranges::count(part, '-') == 4) return true;  // A UUID.
    int changes = 0;
    for (size_t i = 1; i < part.size(); ++i)
        if (is_alphanumeric(part[i - 1]) && is_alphanumeric(part[i]) && kind(part[i - 1]) != kind(part[i]))
            ++changes;
    return part.size() >= 16 && changes >= 7;
}

/// Marks each secret character of a URL. Where the URL can be read in two ways, both count.
class SecretFinder {
public:
    explicit SecretFinder(std::string_view url) : url_(url), is_secret_(url.size()) {
        const size_t scheme = url.find("://"), host = scheme == nowhere ? 0 : scheme + 3;
        if (scheme != nowhere) find_in_path_and_query(std::min(url.find_first_of("/?#", host), url.size()));
        find_credentials(host);
    }

    /// In order, as views of the URL.
    std::vector<std::string_view> secrets() const {
        std::vector<std::string_view> found;
        for (auto begin = is_secret_.begin();
             (begin = std::find(begin, is_secret_.end(), true)) != is_secret_.end();) {
            const auto end = std::find(begin, is_secret_.end(), false);
            found.push_back(url_.substr(begin - is_secret_.begin(), end - begin));
            begin = end;
        }
        return found;
    }

private:
    void mark(std::string_view part) {
        std::fill_n(is_secret_.begin() + (part.data() - url_.data()), part.size(), true);
    }

    /// People leave '@' and '/' in passwords unescaped, so everything up to the last '@' counts.
    void find_credentials(size_t host) {
        const size_t colon = url_.find(':', host), path = url_.find('/', host);
        const bool has_port =
            colon < path && colon + 1 < path && url_.find_first_not_of(digits, colon + 1) == path;
        size_t at = url_.rfind('@');
        // After a port, one in a value that is masked anyway belongs to that value.
        while (has_port && at != nowhere && at > url_.find('=', path) && is_secret_[at])
            at = url_.rfind('@', at - 1);
        if (at == nowhere || at < host) return;
        if (colon < at - 1) mark(url_.substr(colon + 1, at - colon - 1));
        // A name that comes without a password is itself the secret.
        const size_t name_end = url_.rfind('@', path);
        if (host > 0 && name_end != nowhere && name_end > host && colon >= name_end - 1)
            mark(url_.substr(host, name_end - host));
    }

    /// Some cameras put their pairs into the path.
    void find_in_path_and_query(size_t position) {
        for (bool in_query = false; position < url_.size();) {
            in_query |= url_[position] == '?' || url_[position] == '#' || url_[position] == '&';
            const size_t begin = position + 1;
            position = std::min(url_.find_first_of(in_query ? "=&#" : "=/?#;", begin), url_.size());
            const std::string_view name = url_.substr(begin, position - begin);
            if (!url_.substr(position).starts_with('=')) {
                if (in_query ? !is_harmless("", name) : looks_random(name.substr(0, name.rfind('.'))))
                    mark(name);
                continue;
            }
            const size_t equals = position;
            position = std::min(url_.find('&', equals), url_.size());
            const std::string_view value = url_.substr(equals + 1, position - equals - 1);
            if (!is_harmless(name, value)) mark(value);
            // A token in Base64 ends in what looks like an empty value.
            if (value.find_first_not_of('=') == nowhere && name.size() >= 16) mark(name);
        }
    }

    std::string_view url_;
    std::vector<bool> is_secret_;
};

std::vector<std::string_view> secrets_of(const std::string& url) {
    std::error_code ignored;
    const bool may_have_any =
        url.find("://") != nowhere || (url.find(':') < url.rfind('@') && url.rfind('@') != nowhere &&
                                       !std::filesystem::exists(url, ignored));
    return may_have_any ? SecretFinder(url).secrets() : std::vector<std::string_view>();
}

void mask_everywhere(std::string& text, std::string_view secret) {
    constexpr size_t shortest = 4;  // A shorter one would mask innocent words.
    if (secret.size() < shortest) return;
    for (size_t at = text.find(secret); at != nowhere; at = text.find(secret, at + mask.size()))
        text.replace(at, secret.size(), mask);
}

}  // namespace

std::string masked_url(const std::string& url) {
    std::string masked;
    size_t done = 0;
    for (const std::string_view secret : secrets_of(url)) {
        const size_t begin = secret.data() - url.data();
        masked.append(url, done, begin - done).append(mask);
        done = begin + secret.size();
    }
    return masked + url.substr(done);
}

std::string masked_option(std::string_view key, const std::string& value) {
    return is_harmless(key, value) ? value : std::string(mask);
}

std::string without_secrets(std::string text, const InputSettings& input) {
    for (const std::string_view secret : secrets_of(input.name)) mask_everywhere(text, secret);
    for (const auto& [key, value] : input.options)
        if (!is_harmless(key, value)) mask_everywhere(text, value);
    for (size_t at = text.find("://"); at != nowhere;) {
        const size_t length = std::min(text.find_first_of(" '\"\n", at), text.size()) - at;
        const std::string masked = masked_url(text.substr(at, length));
        text.replace(at, length, masked);
        at = text.find("://", at + masked.size());
    }
    return text;
}

}  // namespace framelane
