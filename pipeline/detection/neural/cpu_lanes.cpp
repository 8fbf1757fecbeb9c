// A small network gains little from many threads, so the cores are shared out among a few frames at once.
#include <unistd.h>

#include <future>
#include <map>
#include <thread>
#include <utility>

#include "kernels/devices.hpp"
#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/detection/neural/lanes.hpp"

namespace framelane::neural {
namespace {

using namespace std::chrono_literals;
using Task = std::packaged_task<double()>;

/// The threads that run networks. All models share them, so that together they keep to `--threads`.
class Workers {
public:
    static std::shared_ptr<Workers> shared(int count) {
        static std::mutex mutex;
        // A forked process has none of its parent's threads.
        static std::map<std::pair<pid_t, int>, std::weak_ptr<Workers>> known;
        const std::lock_guard lock(mutex);
        std::weak_ptr<Workers>& entry = known[{getpid(), count}];
        std::shared_ptr<Workers> workers = entry.lock();
        if (!workers) entry = workers = std::make_shared<Workers>(count);
        return workers;
    }

    explicit Workers(int count) {
        for (int i = 0; i < count; ++i)
            threads_.emplace_back([this] {
                while (!tasks_.exhausted())
                    if (std::optional<Task> task = tasks_.pop(1h)) (*task)();
            });
    }
    ~Workers() { tasks_.close(); }

    void add(Task task) { tasks_.push(std::move(task)); }

private:
    BoundedQueue<Task> tasks_{SIZE_MAX};
    std::vector<std::jthread> threads_;
};

class CpuInference final : public Inference {
public:
    CpuInference(const Request& request, std::shared_future<double> time)
        : Inference(request), time_(std::move(time)) {}

    bool is_done() const override { return time_.wait_for(0s) == std::future_status::ready; }
    void wait() const override { time_.wait(); }
    double milliseconds() const override { return time_.get(); }
    std::span<const Candidate> candidates() const override {
        time_.get();
        return Inference::candidates();
    }

private:
    std::shared_future<double> time_;
};

class CpuLanes final : public Lanes {
public:
    CpuLanes(const Model& model, Size size, int threads)
        : model_(model),
          size_(size),
          threads_per_lane_(ceil_div(threads, frames_for_lanes)),
          workers_(Workers::shared(ceil_div(threads, threads_per_lane_))) {
        idle_.push_back(take_lane());
        set_capacity(idle_.front()->capacity());
    }

private:
    std::shared_ptr<const Inference> start(Backend& caller, Request request) override {
        if (caller.cuda_handles()) request.picture = copied(caller, request.picture, Memory::host);
        Task task([this, request, ready = caller.mark()]() mutable {
            ready->wait();
            // The result keeps this function alive, but must not keep the picture.
            return run(std::exchange(request, {}));
        });
        auto inference = std::make_shared<CpuInference>(request, task.get_future());
        workers_->add(std::move(task));
        return inference;
    }

    /// Returns the milliseconds that it took.
    double run(const Request& request) {
        std::unique_ptr<Lane> lane = take_lane();
        const Marker began = lane->backend().mark();
        lane->enqueue(request);
        const double milliseconds = lane->backend().mark()->milliseconds_since(*began);
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(lane));
        return milliseconds;
    }

    std::unique_ptr<Lane> take_lane() {
        if (const std::lock_guard lock(mutex_); !idle_.empty()) {
            std::unique_ptr<Lane> lane = std::move(idle_.back());
            idle_.pop_back();
            return lane;
        }
        return std::make_unique<Lane>(model_, size_, open_cpu_backend(1), threads_per_lane_);
    }

    const Model& model_;
    Size size_;
    int threads_per_lane_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Lane>> idle_;
    std::shared_ptr<Workers> workers_;
};

}  // namespace

std::unique_ptr<Lanes> open_cpu_lanes(const Model& model, Size size, int threads) {
    return std::make_unique<CpuLanes>(model, size, threads);
}

}  // namespace framelane::neural
