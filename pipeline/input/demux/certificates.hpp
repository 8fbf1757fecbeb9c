#pragma once

#include <set>

#include "pipeline/base/log.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Checks the certificate of every server that one input leads to, in the same way with every FFmpeg.
///
/// If a certificate fails, so does the call, and it sets `refusal`. Where the user allows it, it warns
/// instead, once for each server, and goes on without the check. Its functions return libav's status.
class Certificates {
public:
    /// Opens a URL with these options.
    using Open = std::function<int(AVDictionary** options)>;

    /// `advice` ends a refusal.
    Certificates(const InputSettings& input, Log log,
                 std::string_view advice =
                     "to trust it, add --input-option ca_file=FILE.pem, or to go on without "
                     "the check, --no-strict-tls")
        : input_(input), log_(std::move(log)), advice_(advice) {}

    /// Whether it passes that option on to each connection itself.
    static bool takes(std::string_view option);

    /// Calls `open` with the options for the check, and a second time if it goes on without.
    int open_checked(const std::string& url, AVDictionary** options, const AVIOInterruptCB& interrupt,
                     const Open& open, std::string& refusal);

    /// Checks with a connection of its own, and puts the verdict into `options` for the one that follows.
    /// That is for RTSP, which hides its connection from us.
    int check_ahead(const std::string& url, AVDictionary** options, const AVIOInterruptCB& interrupt,
                    std::string& refusal);

    /// Where a redirection has led `opened`, if FFmpeg has not checked that server fully.
    std::optional<std::string> unchecked_location(const std::string& url, AVIOContext& opened) const;

    /// Whether the input has a secret that DASH, as this FFmpeg reads it, would send to an unchecked server.
    bool needs_checked_segments() const;

private:
    bool is_waived() const;
    bool add_options(const std::string& server, AVDictionary** options) const;
    bool forgive(const std::string& server, const std::string& fault, AVDictionary** options,
                 std::string& refusal);

    const InputSettings& input_;
    Log log_;
    std::string_view advice_;
    std::set<std::string> distrusted_;
};

}  // namespace framelane
