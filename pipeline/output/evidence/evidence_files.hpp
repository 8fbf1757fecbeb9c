// What clips and snapshots have in common: which events get one, and what it is called.
#pragma once

#include "pipeline/output/disk_wait.hpp"
#include "pipeline/output/ownership.hpp"

namespace framelane {

struct EvidenceSettings {
    double before = 5, after = 5;    ///< In seconds.
    std::vector<std::string> types;  ///< Each may hold several.

    static void declare(Options<EvidenceSettings>& options);
    bool wants(const SceneEvent& event) const;
};

class EvidenceFiles {
public:
    explicit EvidenceFiles(const SinkContext& context)
        : context_(context), is_marked_(marks_its_files(context)) {}

    /// Throws `UsageError` unless each file can get a name of its own.
    static void check_name(const SinkSettings& settings);

    RecordFile create(const SceneEvent& event);
    /// Any thread may call it, once the file is closed. An empty one is removed.
    void complete(const std::filesystem::path& file) const;

private:
    SinkContext context_;
    bool is_marked_;
    std::string last_time_;
    int number_ = 0;  // Within that second.
};

}  // namespace framelane
