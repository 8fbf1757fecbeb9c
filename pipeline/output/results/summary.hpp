// What a whole run came to, for --summary and the last lines on the terminal.
#pragma once

#include <string>

#include "pipeline/chain/chain.hpp"
#include "pipeline/review/edits.hpp"

namespace framelane::results {

struct Summary {
    std::string input, backend, device, decoder;
    bool complete = false;
    bool damaged = false;  ///< Part of the input could not be read or decoded.
    int64_t frames = 0, dropped = 0, detections = 0;
    int decoders = 1;
    double seconds = 0;
    std::vector<std::string> warnings;
    /// Of a live input, in milliseconds from a decoded frame to its results: the median and the 99th
    /// percentile.
    std::optional<std::pair<double, double>> latency;
    std::vector<StageTime> median_times;
    std::vector<std::pair<std::string, Inference>> inference;  ///< By stage id.
    std::vector<Report> totals;                                ///< All fields are numbers.
    std::map<std::string, int64_t> undelivered;                ///< Frames or events, by the receiver's name.
    Chain chain;
    std::string input_sha256;  ///< Only for a redaction of files.
    std::optional<review::Edits> edits;

    double frames_per_second() const { return seconds > 0 ? static_cast<double>(frames) / seconds : 0; }
};

std::string summary_json(const Summary& summary);

}  // namespace framelane::results
