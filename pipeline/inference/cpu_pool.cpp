// A small network gains little from many threads, so the cores are shared out among a few frames at once.
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <map>
#include <thread>
#include <utility>

#include "kernels/devices.hpp"
#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/inference/pool.hpp"

namespace framelane::inference {
namespace {

using namespace std::chrono_literals;
using Work = std::packaged_task<double()>;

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

    explicit Workers(int count) : free_shares_(count) {
        for (int i = 0; i < count; ++i)
            threads_.emplace_back([this] {
                while (!waiting_.exhausted())
                    if (std::optional<Waiting> waiting = waiting_.pop(1h)) run(*waiting);
            });
    }
    ~Workers() { waiting_.close(); }

    /// The task takes the cores of `shares` workers.
    void add(Work work, int shares) { waiting_.push({std::move(work), shares}); }

private:
    struct Waiting {
        Work work;
        int shares;
    };

    void run(Waiting& waiting) {
        std::unique_lock lock(mutex_);
        // In the order of arrival, or small tasks would keep a large one waiting.
        const uint64_t ticket = tickets_++;
        changed_.wait(lock, [&] { return started_ == ticket && free_shares_ >= waiting.shares; });
        ++started_;
        free_shares_ -= waiting.shares;
        changed_.notify_all();
        lock.unlock();
        waiting.work();
        lock.lock();
        free_shares_ += waiting.shares;
        changed_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    uint64_t tickets_ = 0, started_ = 0;
    int free_shares_;
    BoundedQueue<Waiting> waiting_{SIZE_MAX};
    std::vector<std::jthread> threads_;
};

class CpuForwardPass final : public ForwardPass {
public:
    explicit CpuForwardPass(std::shared_future<double> time) : time_(std::move(time)) {}

    bool is_done() const override { return time_.wait_for(0s) == std::future_status::ready; }
    void wait() const override { time_.wait(); }
    double milliseconds() const override { return time_.get(); }
    bool has_overflowed() const override {
        time_.get();
        return false;
    }

private:
    std::shared_future<double> time_;
};

class CpuPool final : public Pool {
public:
    CpuPool(ContextMaker make_context, int workers, int shares)
        : make_context_(std::move(make_context)), shares_(shares), workers_(Workers::shared(workers)) {
        idle_.push_back(take_context());
        describe_outputs(*idle_.front());
    }

private:
    std::shared_ptr<const ForwardPass> submit(Backend& caller, Request request) override {
        if (caller.cuda_handles()) request.picture = copied(caller, request.picture, Memory::host);
        Work work([this, request, ready = caller.mark()]() mutable {
            ready->wait();
            // The result keeps this function alive, but must not keep the picture.
            return run(std::exchange(request, {}));
        });
        auto result = std::make_shared<CpuForwardPass>(work.get_future());
        workers_->add(std::move(work), shares_);
        return result;
    }

    /// Returns the milliseconds that it took.
    double run(const Request& request) {
        std::unique_ptr<ExecutionContext> context = take_context();
        const EventPtr began = context->backend().mark();
        context->enqueue({&request, 1});
        const double milliseconds = context->backend().mark()->milliseconds_since(*began);
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(context));
        return milliseconds;
    }

    std::unique_ptr<ExecutionContext> take_context() {
        if (const std::lock_guard lock(mutex_); !idle_.empty()) {
            std::unique_ptr<ExecutionContext> context = std::move(idle_.back());
            idle_.pop_back();
            return context;
        }
        return make_context_(open_cpu_backend(1));
    }

    ContextMaker make_context_;
    int shares_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<ExecutionContext>> idle_;
    std::shared_ptr<Workers> workers_;
};

}  // namespace

std::unique_ptr<Pool> open_cpu_pool(const std::function<ContextMaker(int)>& contexts_with, int threads,
                                    Size input) {
    // A context holds up to 200 bytes for each pixel, so a large input gets fewer contexts with more threads
    // each.
    constexpr int64_t pixels_per_share = 2'100'000;
    const int threads_per_share = ceil_div(threads, frames_for_networks);
    const int workers = ceil_div(threads, threads_per_share);
    const auto shares =
        static_cast<int>(std::clamp<int64_t>(input.area() / pixels_per_share + 1, 1, workers));
    const int lanes = workers / shares;
    return std::make_unique<CpuPool>(contexts_with(shares > 1 ? threads / lanes : threads_per_share), workers,
                                     workers / lanes);
}

}  // namespace framelane::inference
