#pragma once

#include <stdexcept>

namespace framelane {

/// A failure whose message is written for the user: it names the cause and, where there is one, the fix.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The command line, chain or preset is wrong, so the same call can never succeed.
struct UsageError : Error {
    using Error::Error;
};

/// A stop was requested while something was still being opened.
struct Interrupted : Error {
    Interrupted() : Error("interrupted") {}
};

}  // namespace framelane
