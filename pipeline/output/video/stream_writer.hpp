#pragma once

#include "pipeline/output/sink.hpp"

namespace framelane {

/// A video to standard output or a named pipe, which loses frames rather than wait for its reader.
std::unique_ptr<Sink> make_pipe_writer(const SinkContext& context);

}  // namespace framelane
