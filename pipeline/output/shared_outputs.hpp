// Outputs that all inputs of a batch add to.
#pragma once

#include <mutex>

#include "pipeline/base/first_failure.hpp"
#include "pipeline/output/sink.hpp"

namespace framelane {

/// What the sinks of one output have in common. It is made from the output's path and its `OutputFiles`.
class SharedSinkState {
public:
    virtual ~SharedSinkState() = default;
    /// After the last input.
    virtual void finish() = 0;
};

class SharedOutputs {
public:
    /// The outputs are claimed in `files`.
    explicit SharedOutputs(OutputFiles files)
        : first_(std::make_shared<Group>(std::move(files))), groups_{{"", first_}} {}

    /// Adds an output, unless it is known. It waits for no other, and fails alone: `claim` is called at its
    /// first use, and again at each further one for as long as it throws.
    void add(const std::filesystem::path& path, std::function<OutputFiles()> claim) {
        const std::lock_guard lock(mutex_);
        if (groups_.contains(path)) return;
        groups_[path] = std::make_shared<Group>(OutputFiles(false));
        groups_[path]->claim = std::move(claim);
    }

    /// Any thread may call it, and `work` has the state to itself.
    template <class State, class Work>
    void use(const std::filesystem::path& path, const Work& work) {
        Group& group = group_of(path);
        const std::lock_guard lock(group.mutex);
        if (!group.files.are_kept()) {
            if (group.claim) group.files = group.claim();
            group.files.begin();
        }
        group.files.keep();
        std::unique_ptr<SharedSinkState>& state = group.states[path];
        if (!state) state = std::make_unique<State>(path, group.files);
        work(static_cast<State&>(*state));
    }

    // These two are those of `OutputFiles`.
    bool has_earlier_files() const { return first_->files.has_earlier_files(); }
    void refuse_earlier_files() const { first_->files.refuse_earlier_files(); }

    /// The markers stay unless every input is complete. Throws `Error`.
    void finish(bool is_complete) {
        FirstFailure failure;
        for (const auto& entry : groups_)
            failure.attempt([group = entry.second.get(), is_complete] {
                for (const auto& [path, state] : group->states)
                    if (state) state->finish();
                if (is_complete) group->files.mark_complete();
            });
        failure.rethrow();
    }

private:
    /// Outputs that were claimed together.
    struct Group {
        explicit Group(OutputFiles claimed) : files(std::move(claimed)) {}

        std::mutex mutex;
        OutputFiles files;
        std::function<OutputFiles()> claim;
        std::map<std::filesystem::path, std::unique_ptr<SharedSinkState>> states;
    };

    Group& group_of(const std::filesystem::path& path) {
        const std::lock_guard lock(mutex_);
        const auto found = groups_.find(path);
        return found != groups_.end() ? *found->second : *first_;
    }

    std::mutex mutex_;
    std::shared_ptr<Group> first_;
    std::map<std::filesystem::path, std::shared_ptr<Group>> groups_;
};

/// A sink's way to its state, whether or not it shares that with other inputs. The first use makes it.
template <class State>
class SharedSink {
public:
    explicit SharedSink(const SinkContext& context) : context_(context) {}

    template <class Work>
    void use(const Work& work) {
        if (context_.settings.member) return context_.run.shared->use<State>(context_.settings.path, work);
        if (!own_) own_.emplace(context_.settings.path, context_.files);
        work(*own_);
    }

    void finish() {
        if (own_) own_->finish();
    }

private:
    SinkContext context_;
    std::optional<State> own_;
};

}  // namespace framelane
