// A small network leaves most of a GPU idle, so several contexts run side by side. A request starts as soon
// as one is free, together with all that have come meanwhile. The callers' own threads do that whenever they
// ask after a run, since waking another would take as long as a frame's work.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <set>
#include <utility>

#include "pipeline/inference/pool.hpp"

namespace framelane::inference {
namespace {

class GpuPool;

struct GpuForwardPass final : ForwardPass {
    GpuForwardPass(GpuPool& own, Request wanted, EventPtr picture_ready)
        : pool(own), request(std::move(wanted)), ready(std::move(picture_ready)) {}

    bool is_done() const override;
    void wait() const override;
    double milliseconds() const override {
        return failure ? 0 : ended->milliseconds_since(*began) / batch_size;
    }
    bool has_overflowed() const override {
        if (failure) std::rethrow_exception(failure);
        return overflowed;
    }

    GpuPool& pool;
    Request request;
    EventPtr ready;
    // Until it is finished, the pool's mutex guards the rest.
    EventPtr began, ended;
    double batch_size = 1;
    bool overflowed = false;
    std::exception_ptr failure;
    std::atomic<bool> is_finished = false;
};

class GpuPool final : public Pool {
public:
    GpuPool(ContextMaker make_context, size_t most_contexts, const Backend& backend)
        : make_context_(std::move(make_context)), most_contexts_(most_contexts) {
        const auto free_bytes = backend.cuda_handles()->free_bytes;
        const size_t before = free_bytes();
        slots_.push_back({make_context_(backend.fork())});
        bytes_per_context_ = before - std::min(free_bytes(), before);
        describe_outputs(*slots_.front().context);
    }

    std::shared_ptr<const ForwardPass> submit(Backend& caller, Request request) override {
        EventPtr ready = request.ready ? request.ready : caller.mark();
        auto run = std::make_shared<GpuForwardPass>(*this, std::move(request), std::move(ready));
        const std::lock_guard lock(mutex_);
        return waiting_.emplace_back(std::move(run));
    }

    void poll() {
        // Whoever holds the mutex is doing the same.
        if (std::unique_lock lock(mutex_, std::try_to_lock); lock) advance(lock);
    }

    void wait_for(const GpuForwardPass& run) {
        std::unique_lock lock(mutex_);
        for (advance(lock); !run.is_finished; advance(lock)) {
            // A run that has no context yet gets the first that comes free.
            const auto busy = std::ranges::min_element(
                slots_, {}, [](const Slot& slot) { return slot.ended ? slot.turn : UINT64_MAX; });
            const bool is_starting = !run.ready && !run.ended;
            if (const EventPtr next = run.ended ? run.ended : busy->ended; next && !is_starting) {
                lock.unlock();
                next->wait();
                lock.lock();
            } else {
                started_.wait(lock);
            }
        }
    }

private:
    struct Slot {
        std::unique_ptr<ExecutionContext> context;
        std::vector<std::shared_ptr<GpuForwardPass>> batch;
        EventPtr ended;  ///< Null while it is idle, or while its batch is being enqueued.
        uint64_t turn = 0;
    };

    void advance(std::unique_lock<std::mutex>& lock) {
        for (Slot& slot : slots_)
            if (slot.ended && slot.ended->reached()) finish(slot, nullptr);
        while (!waiting_.empty()) {
            const auto idle =
                std::ranges::find_if(slots_, [](const Slot& slot) { return slot.batch.empty(); });
            if (idle == slots_.end()) return add_context_soon();
            start(*idle, lock);
        }
    }

    void start(Slot& slot, std::unique_lock<std::mutex>& lock) {
        std::vector<Request> requests;
        std::set<EventPtr> pictures_ready;
        for (; !waiting_.empty() && requests.size() < slot.context->capacity(); waiting_.pop_front()) {
            requests.push_back(slot.batch.emplace_back(std::move(waiting_.front()))->request);
            pictures_ready.insert(std::exchange(slot.batch.back()->ready, nullptr));
        }
        slot.turn = turns_++;
        lock.unlock();
        EventPtr began, ended;
        std::exception_ptr failure;
        try {
            Backend& queue = slot.context->backend();
            for (const EventPtr& ready : pictures_ready) queue.wait_for(*ready);
            began = queue.mark();
            slot.context->enqueue(requests);
            ended = queue.mark();
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        slot.ended = ended;
        for (const auto& run : slot.batch) {
            run->began = began;
            run->ended = ended;
            run->batch_size = static_cast<double>(slot.batch.size());
        }
        if (failure) finish(slot, failure);
        started_.notify_all();
    }

    static void finish(Slot& slot, const std::exception_ptr& failure) {
        for (size_t i = 0; i < slot.batch.size(); ++i) {
            GpuForwardPass& run = *slot.batch[i];
            run.request = {};  // A result may be kept for long, but must not keep its picture.
            run.overflowed = slot.context->has_overflowed(i);
            run.failure = failure;
            run.is_finished = true;
        }
        slot.batch.clear();
        slot.ended = nullptr;
    }

    /// It can take as long as hundreds of frames, so no frame waits for it. One that fails is not tried
    /// again.
    void add_context_soon() {
        constexpr size_t most_set_up_at_once = 4;
        const size_t begun = 1 + growth_.size(), unfinished = begun - slots_.size();
        if (begun == most_contexts_ || unfinished == most_set_up_at_once) return;
        growth_.push_back(
            std::async(std::launch::async, [=, this, &first = slots_.front().context->backend()] {
                // Decoders and other models need room too.
                if (first.cuda_handles()->free_bytes() < (4 + unfinished) * bytes_per_context_) return;
                std::unique_ptr<ExecutionContext> context = make_context_(first.fork());
                const std::lock_guard lock(mutex_);
                slots_.push_back({std::move(context)});
            }));
    }

    ContextMaker make_context_;
    size_t most_contexts_, bytes_per_context_ = 0;
    std::mutex mutex_;
    std::condition_variable started_;
    std::deque<Slot> slots_;
    std::deque<std::shared_ptr<GpuForwardPass>> waiting_;
    uint64_t turns_ = 0;
    std::vector<std::future<void>> growth_;  // It comes last, so that it is waited for first.
};

bool GpuForwardPass::is_done() const {
    if (!is_finished) pool.poll();
    return is_finished;
}

void GpuForwardPass::wait() const {
    if (!is_finished) pool.wait_for(*this);
}

}  // namespace

std::unique_ptr<Pool> open_gpu_pool(ContextMaker make_context, size_t most_contexts, const Backend& backend) {
    return std::make_unique<GpuPool>(std::move(make_context), most_contexts, backend);
}

}  // namespace framelane::inference
