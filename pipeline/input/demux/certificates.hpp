#pragma once

#include <set>

#include "pipeline/base/log.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Checks the certificate of every server that one input leads to, in the same way with every FFmpeg.
///
/// If a certificate fails, it warns, once for each server, and goes on without the check. Where the user
/// forbids that, it fails and sets `refusal`. Its functions return libav's status.
class Certificates {
public:
    /// Opens a URL with these options.
    using Open = std::function<int(AVDictionary** options)>;

    /// `trust_option` is how the user names an authority of their own.
    Certificates(const InputSettings& input, Log log,
                 std::string_view trust_option = "--input-option ca_file=")
        : input_(input), log_(std::move(log)), trust_option_(trust_option) {}

    /// Whether it passes that option on to each connection itself.
    static bool takes(std::string_view option);

    /// Calls `open` with the options for the check, and a second time if it goes on without.
    int open_checked(const std::string& url, AVDictionary** options, const AVIOInterruptCB& interrupt,
                     const Open& open, std::string& refusal);

    /// Checks with a connection of its own, and puts the verdict into `options` for the one that follows.
    /// That is for RTSP, which hides its connection from us.
    int check_ahead(const std::string& url, AVDictionary** options, const AVIOInterruptCB& interrupt,
                    std::string& refusal);

    /// Checks the server that a redirection has led `opened` to, if FFmpeg has not done so fully.
    int check_redirection(const std::string& url, AVIOContext& opened, const AVIOInterruptCB& interrupt,
                          std::string& refusal);

private:
    bool add_options(const std::string& server, AVDictionary** options) const;
    bool forgive(const std::string& server, const std::string& fault, AVDictionary** options,
                 std::string& refusal);

    const InputSettings& input_;
    Log log_;
    std::string_view trust_option_;
    std::set<std::string> distrusted_;
};

}  // namespace framelane
