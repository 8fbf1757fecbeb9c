#include "pipeline/run/review/analysis_cache.hpp"

#include <fstream>
#include <utility>

#include "pipeline/base/assets.hpp"
#include "pipeline/input/input_members.hpp"
#include "pipeline/libav/digest.hpp"
#include "pipeline/output/provenance.hpp"

namespace framelane::review {

namespace fs = std::filesystem;

std::string analysis_key(const InputSettings& input, const Chain& stages, const Backend& backend) {
    SequenceIndex sequences;
    Digest digest;
    digest.add(input_digest(input, sequences)).add(options_digest(input, nullptr)).add(chain_digest(stages));
    // The input's digest reads only samples, and boxes of other footage would leave people visible.
    for (const fs::path& file : files_of(input, sequences)) {
        std::error_code ignored;
        digest.add(std::to_string(last_write_time(file, ignored).time_since_epoch().count()));
    }
    digest.add(backend.name())
        .add(backend.description())
        .add(std::to_string(static_cast<int>(backend.inference)))
        .add(std::to_string(static_cast<int>(input.decoder)));
    return digest.add_sample(program_file()).finish();
}

bool AnalysisCache::load(const std::string& key, Analysis& analysis) const {
    tidy();
    std::ifstream stored(folder_ / key, std::ios::binary);
    if (!stored) return false;
    analysis.read(stored);
    std::error_code ignored;
    last_write_time(folder_ / key, fs::file_time_type::clock::now(), ignored);
    return true;
}

void AnalysisCache::store(const std::string& key, const Analysis& analysis) const {
    constexpr size_t piece_bytes = 1 << 20;
    std::error_code reason;
    create_directories(folder_, reason);
    if (!reason) permissions(folder_, fs::perms::owner_all, reason);
    if (reason) cannot_write(folder_, reason.value());

    Draft draft(folder_ / key);
    RecordFile file = draft.take_file();
    std::string piece;
    analysis.write([&](std::string_view bytes) {
        if (piece.append(bytes).size() >= piece_bytes) file.write(std::exchange(piece, {}));
    });
    file.write(piece);
    file.close();
    draft.commit();
    permissions(folder_ / key, fs::perms::owner_read | fs::perms::owner_write, reason);
    tidy();
}

}  // namespace framelane::review
