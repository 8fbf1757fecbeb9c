#pragma once

#include <gtest/gtest.h>

#include "pipeline/detection/neural/store.hpp"

namespace framelane::test {

inline bool has_networks() {
    return neural::find_runtime() && neural::find_published(*neural::published_model("yolox-nano")) &&
           neural::find_published(*neural::published_model("yunet"));
}

}  // namespace framelane::test

/// Tests download nothing. With FRAMELANE_REQUIRE_NETWORKS set, what is missing is a failure.
#define SKIP_WITHOUT_NETWORKS()                                                       \
    if (!framelane::test::has_networks()) {                                           \
        ASSERT_EQ(std::getenv("FRAMELANE_REQUIRE_NETWORKS"), nullptr);                \
        GTEST_SKIP() << "it needs ONNX Runtime and models, which './run fetch' gets"; \
    }
