// What a `Run` does on its own thread.
#pragma once

#include "pipeline/base/warning_record.hpp"
#include "pipeline/output/results/summary.hpp"
#include "pipeline/run/headless/mailbox.hpp"
#include "pipeline/run/headless/run_settings.hpp"

namespace framelane {

/// Moves frames from the decode thread through the chain to the writer thread, until the input ends or a stop
/// is requested. Whatever was written is completed first, also when it throws.
results::Summary run_frames(const RunSettings& settings, const RunContext& context, Backend& backend,
                            Mailbox& mailbox, const WarningRecord& warnings);

/// Returns the chain as it runs for those outputs.
inline Chain chain_for_outputs(const Chain& chain, const OutputSettings& output) {
    return output.has(Content::events) ? with_low_latency(chain) : chain;
}

}  // namespace framelane
