#include "tests/support/backends.hpp"

// clang-format off
#include "kernels/cpu/targets.hpp"
#include <hwy/targets.h>
// clang-format on

#include <cstdlib>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"

namespace framelane::test {

void BackendFixture::open(const std::string& name) {
    if (name != "cuda") {
        for (const int64_t target : hwy::SupportedAndGeneratedTargets())
            if (name == hwy::TargetName(target)) hwy::SetSupportedTargetsForTest(target);
        backend_ = open_cpu_backend();
        return;
    }
    try {
        backend_ = open_cuda_backend();
    } catch (const Error& error) {
        if (std::getenv("FRAMELANE_REQUIRE_GPU") != nullptr) FAIL() << error.what();
        GTEST_SKIP() << error.what();
    }
}

void BackendFixture::TearDown() {
    hwy::SetSupportedTargetsForTest(0);
}

std::vector<std::string> every_backend() {
    std::vector<std::string> names{"cuda"};
    for (const int64_t target : hwy::SupportedAndGeneratedTargets())
        names.emplace_back(hwy::TargetName(target));
    return names;
}

}  // namespace framelane::test
