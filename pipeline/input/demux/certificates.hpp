#pragma once

#include <set>

#include "pipeline/base/log.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Checks the certificate of every server that one input leads to, which FFmpeg by itself does not.
class Certificates {
public:
    /// Opens a URL with these options, and returns libav's status.
    using Open = std::function<int(AVDictionary** options)>;

    /// `trust_option` is how the user names an authority of their own.
    Certificates(const InputSettings& input, Log log,
                 std::string_view trust_option = "--input-option ca_file=")
        : input_(input), log_(std::move(log)), trust_option_(trust_option) {}

    /// Whether it passes that option on to each connection itself.
    static bool takes(std::string_view option);

    /// If the certificate fails, it warns, once for each server, and opens without the check. Where the user
    /// forbids that, it fails and sets `refusal`.
    int open_checked(const std::string& url, AVDictionary** options, const Open& open, std::string& refusal);

    /// For a protocol that hides its connection from us, with a connection of its own. Returns the refusal.
    std::string check_ahead(const std::string& url, const AVIOInterruptCB& interrupt);

private:
    const InputSettings& input_;
    Log log_;
    std::string_view trust_option_;
    std::set<std::string> distrusted_;
};

}  // namespace framelane
