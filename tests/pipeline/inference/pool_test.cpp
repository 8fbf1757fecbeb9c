// How requests become batches, with a stand-in for the GPU and its contexts.
#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/shared_file.hpp"
#include "pipeline/inference/pool.hpp"
#include "tests/support/chains.hpp"

namespace framelane::test {
namespace {

using inference::Request;
using testing::ElementsAre;

/// Its work is done once somebody waits for it.
class PatientGpu final : public cpu::CpuBackend {
public:
    PatientGpu() : CpuBackend(std::move(dynamic_cast<CpuBackend&>(*open_cpu_backend(1)))) {}

    std::optional<CudaHandles> cuda_handles() const override {
        return CudaHandles{0, nullptr, nullptr, [] { return size_t{1}; }};
    }
    std::unique_ptr<Backend> fork() const override { return std::make_unique<PatientGpu>(); }
    EventPtr mark() override { return std::make_shared<Awaited>(); }
    void wait_for(const Event& /*event*/) override {}

private:
    struct Awaited final : Event {
        bool reached() const override { return is_reached; }
        void wait() const override { is_reached = true; }
        double milliseconds_since(const Event& /*earlier*/) const override { return 12; }

        mutable std::atomic<bool> is_reached = false;
    };
};

/// A request's number is the x of its content. Number 13 overflows, and a negative one fails.
class CountingLane final : public inference::ExecutionContext {
public:
    CountingLane(std::unique_ptr<Backend> backend, std::function<void(size_t)> on_batch)
        : backend_(std::move(backend)), on_batch_(std::move(on_batch)) {}

    Backend& backend() const override { return *backend_; }
    const inference::Tensors& outputs() const override { return outputs_; }
    size_t capacity() const override { return 4; }
    bool has_overflowed(size_t request) const override { return batch_.at(request) == 13; }
    void enqueue(std::span<const Request> batch) override {
        batch_.clear();
        for (const Request& request : batch) batch_.push_back(request.content.x);
        if (batch_[0] < 0) throw Error("the lane failed");
        on_batch_(batch.size());
    }

private:
    std::unique_ptr<Backend> backend_;
    std::function<void(size_t)> on_batch_;
    inference::Tensors outputs_;
    std::vector<int> batch_;
};

std::unique_ptr<inference::Pool> counting_pool(size_t lanes, const std::function<void(size_t)>& on_batch) {
    return inference::open_gpu_pool(
        [=](std::unique_ptr<Backend> backend) {
            return std::make_unique<CountingLane>(std::move(backend), on_batch);
        },
        lanes, PatientGpu());
}

TEST(Pool, ARequestStartsAtOnceAndThoseThatHadToWaitShareABatch) {
    PatientGpu caller;
    std::vector<size_t> batches;
    const auto pool = counting_pool(1, [&](size_t size) { batches.push_back(size); });
    std::vector<std::shared_ptr<const inference::ForwardPass>> runs;
    for (int number = 10; number < 17; ++number)
        EXPECT_FALSE(runs.emplace_back(pool->submit(caller, {.content = {number}}))->is_done());
    EXPECT_THAT(batches, ElementsAre(1));
    runs.back()->wait();
    EXPECT_THAT(batches, ElementsAre(1, 4, 2));
    for (size_t i = 0; i < runs.size(); ++i) {
        EXPECT_TRUE(runs[i]->is_done());
        EXPECT_EQ(runs[i]->has_overflowed(), i == 3);
    }
    EXPECT_EQ(runs[1]->milliseconds(), 3);

    const auto failed = pool->submit(caller, {.content = {-1}});
    failed->wait();
    EXPECT_EQ(error_of([&] { failed->has_overflowed(); }), "the lane failed");
}

TEST(Pool, ManyCallersGetEachTheirOwnAnswer) {
    std::atomic<size_t> requests = 0;
    const auto pool = counting_pool(3, [&](size_t size) { requests += size; });
    std::vector<std::jthread> callers(8);
    for (std::jthread& thread : callers)
        thread = std::jthread([&] {
            PatientGpu caller;
            for (int number = 0; number < 2000; ++number) {
                const auto run = pool->submit(caller, {.content = {number % 20}});
                run->wait();
                ASSERT_EQ(run->has_overflowed(), number % 20 == 13);
            }
        });
    callers.clear();
    EXPECT_EQ(requests, 8 * 2000);
}

TEST(Pool, OnTheCpuALargeInputGetsFewerLanesWithMoreThreads) {
    for (const auto& [input, lanes] :
         {std::pair{Size{1920, 1088}, 4}, {{2560, 1440}, 2}, {{3840, 2176}, 1}}) {
        std::atomic<int> made = 0;
        const auto contexts_with = [&, most = lanes](int threads) -> inference::ContextMaker {
            EXPECT_EQ(threads, 8 / most);
            return [&](std::unique_ptr<Backend> backend) {
                ++made;
                return std::make_unique<CountingLane>(std::move(backend),
                                                      [](size_t /*size*/) { std::this_thread::yield(); });
            };
        };
        const auto pool = inference::open_cpu_pool(contexts_with, 8, input);
        const auto caller = open_cpu_backend(1);
        std::vector<std::shared_ptr<const inference::ForwardPass>> runs(500);
        for (auto& run : runs) run = pool->submit(*caller, {});
        for (const auto& run : runs) run->wait();
        EXPECT_LE(made, lanes);
    }
}

TEST(SharedFile, LoadingOneHoldsUpNoOther) {
    const auto make_other = [](const auto& /*path*/) { return std::make_shared<const int>(2); };
    std::function<std::shared_ptr<const int>(const std::filesystem::path&)> make = [&](const auto& path) {
        if (path == "other") return make_other(path);
        return std::make_shared<const int>(
            *std::async([&] { return share_by_file<int>("other", make); }).get() + 1);
    };
    EXPECT_EQ(*share_by_file<int>("slow", make), 3);
}

}  // namespace
}  // namespace framelane::test
