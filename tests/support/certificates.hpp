#pragma once

#include "tests/support/program.hpp"

namespace framelane::test {

/// Writes key.pem, and own.pem, which signs itself. `owner` is such as "IP:127.0.0.1" or "DNS:broker.test".
inline void make_certificate(const Scratch& folder, const std::string& owner = "IP:127.0.0.1") {
    const Outcome outcome =
        shell(folder,
              "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
              "-keyout key.pem -out own.pem -addext subjectAltName=" +
                  owner);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

}  // namespace framelane::test
