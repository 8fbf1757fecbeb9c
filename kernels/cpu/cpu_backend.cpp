#include "kernels/cpu/cpu_backend.hpp"

#include <hwy/targets.h>
#include <pthread.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <new>

#include "kernels/devices.hpp"

namespace framelane {
namespace cpu {
namespace {

class ClockEvent final : public Event {
public:
    bool reached() const override { return true; }
    void wait() const override {}
    double milliseconds_since(const Event& earlier) const override {
        return std::chrono::duration<double, std::milli>(time_ -
                                                         static_cast<const ClockEvent&>(earlier).time_)
            .count();
    }

private:
    std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

constexpr std::align_val_t cache_line{64};

/// oneTBB's workers do not survive a fork, but the locks that they held do, and would hang the child.
bool has_lost_workers = false;

}  // namespace

struct CpuBackend::Team {
    explicit Team(int count) : threads(count), arena(count) {}

    int threads;
    tbb::task_arena arena;
};

CpuBackend::CpuBackend(std::shared_ptr<Team> team)
    : team_(std::move(team)),
      pool_([](size_t bytes) { return operator new(bytes, cache_line); },
            [](void* address) { operator delete(address, cache_line); }) {}

void CpuBackend::for_each_task(int count, const std::function<void(int)>& task) const {
    if (count == 1 || team_->threads == 1 || has_lost_workers) {
        for (int i = 0; i < count; ++i) task(i);
        return;
    }
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { has_lost_workers = true; });
    team_->arena.execute([&] { tbb::parallel_for(0, count, task, tbb::simple_partitioner()); });
}

void CpuBackend::for_each_band(Size size, int overlap, const std::function<void(int, int)>& band) const {
    constexpr int least_pixels = 1 << 15;  // Less work than this does not pay for waking a thread.
    const int threads = team_->threads;
    const int bands_per_thread =
        threads == 1 ? 1 : std::clamp(size.height / (threads * 16 * (overlap + 1)), 1, 4);
    const int bands = static_cast<int>(std::clamp<int64_t>(
        size.area() / least_pixels, 1, std::min(threads * bands_per_thread, size.height)));
    for_each_task(bands, [&](int i) { band(size.height * i / bands, size.height * (i + 1) / bands); });
}

std::string CpuBackend::description() const {
    const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
    const std::string best = hwy::TargetName(targets & -targets);
    return std::to_string(team_->threads) + (team_->threads == 1 ? " thread, " : " threads, ") +
           (best == "AVX3" ? "AVX-512" : best);
}

std::unique_ptr<Backend> CpuBackend::fork() const {
    auto other = std::make_unique<CpuBackend>(team_);
    other->inference = inference;
    return other;
}

int CpuBackend::host_threads() const {
    return team_->threads;
}

EventPtr CpuBackend::mark() {
    return std::make_shared<ClockEvent>();
}

void CpuBackend::copy(ConstPixels src, Pixels dst) {
    for (int y = 0; y < src.size.height; ++y) std::memcpy(dst.row(y), src.row(y), src.row_length());
}

void CpuBackend::copy(const void* src, void* dst, size_t bytes) {
    std::memcpy(dst, src, bytes);
}

std::shared_ptr<CpuBackend::Team> make_team(int threads) {
    const int cores = tbb::info::default_concurrency();
    return std::make_shared<CpuBackend::Team>(threads > 0 ? std::min(threads, cores) : cores);
}

}  // namespace cpu

std::unique_ptr<Backend> open_cpu_backend(int threads) {
    return std::make_unique<cpu::CpuBackend>(cpu::make_team(threads));
}

}  // namespace framelane
