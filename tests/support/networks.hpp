#pragma once

#include <gtest/gtest.h>

#include "pipeline/inference/store.hpp"

namespace framelane::test {

inline bool has_networks() {
    return inference::find_runtime() &&
           inference::find_published(*inference::published_model("yolox-nano")) &&
           inference::find_published(*inference::published_model("yunet"));
}

}  // namespace framelane::test

/// Tests download nothing. With FRAMELANE_REQUIRE_NETWORKS set, what is missing is a failure.
#define SKIP_WITHOUT_NETWORKS()                                                      \
    if (!framelane::test::has_networks()) {                                          \
        ASSERT_EQ(std::getenv("FRAMELANE_REQUIRE_NETWORKS"), nullptr);               \
        GTEST_SKIP() << "it needs ONNX Runtime and models, as CONTRIBUTING.md says"; \
    }

/// The same for a model that no preset uses.
#define SKIP_WITHOUT_MODEL(name)                                                               \
    SKIP_WITHOUT_NETWORKS();                                                                   \
    if (!framelane::inference::find_published(*framelane::inference::published_model(name))) { \
        ASSERT_EQ(std::getenv("FRAMELANE_REQUIRE_NETWORKS"), nullptr);                         \
        GTEST_SKIP() << "it needs a model, which './run fetch " << (name) << "' gets";         \
    }
