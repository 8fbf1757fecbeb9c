// What each complete output was made from, for --resume and --refresh. docs/formats.md describes the record.
#pragma once

#include "pipeline/chain/chain.hpp"
#include "pipeline/output/sink.hpp"
#include "pipeline/review/edits.hpp"

namespace framelane {

/// Digests only, because the record may travel with a file that is published.
struct Provenance {
    static constexpr int newest_version = 2;

    std::string input, chain, options;
    int version = newest_version;

    /// "another input", "another chain" or "other options"; empty if there is no difference.
    std::string_view difference_from(const Provenance& other) const;
};

/// These go by content, so that moving or copying a file changes nothing.
std::string input_digest(const InputSettings& input, SequenceIndex& sequences);
/// The same with a suffix if its frames are numbered by fields or by its film, as edits go by those numbers.
std::string frames_digest(const InputSettings& input, SequenceIndex& sequences);
std::string chain_digest(const Chain& chain, const std::optional<review::Edits>& edits = std::nullopt);
/// Covers the options that are declared to shape an output. `sink` is null for a summary.
std::string options_digest(const InputSettings& input, const SinkSettings* sink);
/// Records of version 1 have this digest in its place.
std::string options_digest_1(const InputSettings& input, const Chain& chain, const SinkSettings* sink);

/// Where a file's record is kept if its file system has no extended attributes.
std::filesystem::path fallback_record_of(const std::filesystem::path& file);

/// `file` is a finished output, or a sequence's first picture. Throws `Error`.
void record_provenance(const std::filesystem::path& file, const Provenance& provenance);
/// Nothing if there is no record, or if something else has written the file since.
std::optional<Provenance> provenance_of(const std::filesystem::path& file);

/// Nothing unless the text is a record of a known version, for an output with that digest.
std::optional<Provenance> parse_provenance(std::string_view text, const std::string& output_digest);

}  // namespace framelane
