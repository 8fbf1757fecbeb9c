#pragma once

#include <chrono>
#include <map>

#include "pipeline/base/file_stamp.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/chain/chain.hpp"

namespace framelane {

struct SavedCode {
    std::string file;
    const StageType* version;

    /// To every stage that runs that file.
    void apply_to(Chain& chain) const;
};

/// Notices when a file of code that a chain runs is saved.
class CodeWatcher {
public:
    /// The files whose code is not what the chain has, once for each save; cheap to call often. A save whose
    /// declarations cannot be read is warned about, once.
    std::vector<SavedCode> poll(const Chain& chain, const Log& log);

private:
    std::map<std::string, FileStamp> seen_;
    std::chrono::steady_clock::time_point next_look_;
};

}  // namespace framelane
