// Outputs that all inputs of a batch add to.
#pragma once

#include <mutex>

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
    explicit SharedOutputs(OutputFiles files) : files_(std::move(files)) {}

    /// Any thread may call it, and `work` has the state to itself.
    template <class State, class Work>
    void use(const std::filesystem::path& path, const Work& work) {
        const std::lock_guard lock(mutex_);
        if (!files_.are_kept()) files_.begin();
        files_.keep();
        std::unique_ptr<SharedSinkState>& state = states_[path];
        if (!state) state = std::make_unique<State>(path, files_);
        work(static_cast<State&>(*state));
    }

    // These two are those of `OutputFiles`.
    bool has_earlier_files() const { return files_.has_earlier_files(); }
    void refuse_earlier_files() const { files_.refuse_earlier_files(); }

    /// The markers stay unless every input is complete. Throws `Error`.
    void finish(bool is_complete) {
        for (const auto& [path, state] : states_)
            if (state) state->finish();
        if (is_complete) files_.mark_complete();
    }

private:
    std::mutex mutex_;
    OutputFiles files_;
    std::map<std::filesystem::path, std::unique_ptr<SharedSinkState>> states_;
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
