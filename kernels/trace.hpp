#pragma once

#ifdef FRAMELANE_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace framelane {

/// Names what this thread does for as long as it lives, for NVIDIA's profilers. Without one it costs next to
/// nothing.
class TraceRange {
public:
#ifdef FRAMELANE_HAS_NVTX
    explicit TraceRange(const char* name) { nvtxRangePushA(name); }
    ~TraceRange() { nvtxRangePop(); }
#else
    explicit TraceRange(const char* /*name*/) {}
#endif
    TraceRange(const TraceRange&) = delete;
    TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace framelane
