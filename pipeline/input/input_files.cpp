#include "pipeline/input/input_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/inference/store.hpp"
#include "pipeline/input/input_members.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_replacing(const std::string& name) {
    throw UsageError(name + " is an input, and is never replaced; choose another output name");
}

/// An inherited descriptor, such as the one of flock(1), lacks FD_CLOEXEC and does not count.
bool is_open_for_reading(FileIdentity identity) {
    std::error_code ignored;
    for (fs::directory_iterator it("/proc/self/fd", ignored); it != fs::directory_iterator();
         it.increment(ignored)) {
        const int descriptor = std::stoi(it->path().filename());
        // It looks at the file by its path, since another thread may be closing that descriptor.
        if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY &&
            fcntl(descriptor, F_GETFD) == FD_CLOEXEC && identity_of(it->path()) == identity)
            return true;
    }
    return false;
}

}  // namespace

void InputFiles::add_file(const fs::path& file) {
    if (const auto identity = identity_of(file)) identities_.insert(*identity);
}

void InputFiles::add_input(const InputSettings& input, SequenceIndex& sequences) {
    for (const fs::path& file : files_of(input, sequences)) add_file(file);
}

void InputFiles::add_chain(const Chain& chain) {
    for (const StageSettings& stage : chain)
        for (size_t i = 0; i < stage.values.size(); ++i) {
            const Param& param = stage.params()[i];
            if (param.kind != ParamKind::file) continue;
            const auto& name = std::get<std::string>(stage.values[i]);
            if (const inference::PublishedModel* model = inference::published_model(name))
                add_file(inference::find_published(*model).value_or(fs::path()));
            else
                add_file(param.is_path(name) ? fs::path(name) : built_in_model_file(name));
        }
}

bool InputFiles::contains(FileIdentity identity) const {
    return identities_.contains(identity) || (others_ && others_->contains(identity));
}

void InputFiles::refuse(const fs::path& output) const {
    const auto identity = output == "-" ? identity_of(STDOUT_FILENO) : identity_of(output);
    if (identity && contains(*identity)) refuse_replacing(output == "-" ? "standard output" : output);
}

void InputFiles::refuse_open(int descriptor, const std::string& name) const {
    const auto identity = identity_of(descriptor);
    if (identity && (contains(*identity) || is_open_for_reading(*identity))) refuse_replacing(name);
}

}  // namespace framelane
