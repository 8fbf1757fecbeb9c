#pragma once

#include "pipeline/output/sink.hpp"

namespace framelane {

/// Whether that output of a live input waits for room on a full disk, where any other fails.
inline bool waits_for_room(const SinkSettings& settings, const InputInfo& input) {
    return input.live && !is_address(settings.path) && !settings.is_pipe();
}

/// For an output that has to begin a new file after the disk was full. Each attempt leaves a file behind, so
/// it waits until one is likely to succeed.
class DiskWait {
public:
    explicit DiskWait(const SinkContext& context)
        : folder_(absolute(context.settings.path).parent_path()),
          is_patient_(waits_for_room(context.settings, context.input)) {}

    /// Returns false if the disk is full. Only a live output gets that far.
    template <class Work>
    bool attempt(const Work& work) {
        try {
            work();
            failure_ = nullptr;
        } catch (const DiskFull&) {
            if (!is_patient_) throw;
            failure_ = std::current_exception();
            due_ = std::chrono::steady_clock::now() + std::chrono::seconds(5);
        }
        return !failure_;
    }

    bool is_waiting() const { return static_cast<bool>(failure_); }
    bool may_try_again() const {
        constexpr uintmax_t least_room = 1 << 18;
        std::error_code ignored;
        return std::chrono::steady_clock::now() >= due_ && space(folder_, ignored).available >= least_room;
    }
    /// Throws `DiskFull` for as long as it waits, which the writer thread tells the user.
    void report() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    std::filesystem::path folder_;
    bool is_patient_;
    std::exception_ptr failure_;
    std::chrono::steady_clock::time_point due_;
};

}  // namespace framelane
