#pragma once

#include <memory>
#include <set>

#include "pipeline/base/identity.hpp"
#include "pipeline/chain/chain.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/input/sequence.hpp"

namespace framelane {

/// The files that a run reads, by their identity. No output may replace one.
class InputFiles {
public:
    /// It also holds all of `others`, such as the inputs of a whole batch.
    explicit InputFiles(std::shared_ptr<const InputFiles> others = nullptr) : others_(std::move(others)) {}

    void add_file(const std::filesystem::path& file);
    /// With the members of a sequence, playlist or folder.
    void add_input(const InputSettings& input, SequenceIndex& sequences);
    /// The models and box files of its stages.
    void add_chain(const Chain& chain);

    /// Throws `UsageError` if writing to that name would change one of them.
    void refuse(const std::filesystem::path& output) const;
    /// The same for a file that is open for writing, and so can no longer be swapped for another. It also
    /// refuses whatever a library has open for reading, which covers formats whose members are not known.
    void refuse_open(int descriptor, const std::string& name) const;

private:
    bool contains(FileIdentity identity) const;

    std::shared_ptr<const InputFiles> others_;
    std::set<FileIdentity> identities_;
};

}  // namespace framelane
