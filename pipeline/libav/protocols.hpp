// What this build of FFmpeg can do on a network.
#pragma once

#include <string>

namespace framelane {

/// The part of a URL before "://", in lower case.
std::string scheme_of(const std::string& url);

/// Throws `Error` that begins with `name` if the build lacks the URL's protocol. Trying again would not help.
void require_protocol(const std::string& url, const std::string& name);

/// Whether `tls_verify` also checks that a certificate is for the host or address that was asked for.
bool tls_checks_hosts();

/// Whether the segments of a DASH stream have their certificates checked.
bool checks_dash_segments();

}  // namespace framelane
