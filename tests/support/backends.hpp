// Fixtures that run a test on each backend. A missing GPU shows as a skip, or as a failure if
// FRAMELANE_REQUIRE_GPU is set.
#pragma once

#include <gtest/gtest.h>

#include "kernels/backend.hpp"

namespace framelane::test {

class BackendFixture : public testing::Test {
protected:
    /// "cuda", "cpu", or the name of an instruction set to hold the CPU backend to.
    void open(const std::string& name);
    void TearDown() override;

    Backend& backend() const { return *backend_; }

private:
    std::unique_ptr<Backend> backend_;
};

class GpuTest : public BackendFixture {
protected:
    void SetUp() override { open("cuda"); }
};

class BackendTest : public BackendFixture, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override { open(GetParam()); }
};

/// CUDA, and each instruction set that this processor has.
std::vector<std::string> every_backend();

}  // namespace framelane::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define FRAMELANE_TEST_ON(Suite, names)  \
    class Suite : public BackendTest {}; \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(names), [](const auto& named) { return named.param; })
// NOLINTEND(bugprone-macro-parentheses)
#define ON_EVERY_BACKEND(Suite) FRAMELANE_TEST_ON(Suite, every_backend())
#define ON_BOTH_BACKENDS(Suite) FRAMELANE_TEST_ON(Suite, std::vector<std::string>({"cuda", "cpu"}))
