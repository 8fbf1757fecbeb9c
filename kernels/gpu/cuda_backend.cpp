#include "kernels/gpu/cuda_backend.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "kernels/algorithms.hpp"
#include "kernels/capture_gate.hpp"
#include "kernels/devices.hpp"
#include "kernels/embedded.hpp"
#include "kernels/error.hpp"
#include "kernels/gpu/driver.hpp"

namespace framelane {
namespace gpu {

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Or a later, innocent launch would report it again.
    if (status == cudaErrorMemoryAllocation) throw Error("the GPU is out of memory");
    if (status == cudaErrorInitializationError && is_embedded)
        throw Error(
            "CUDA does not start, as in any process that is forked after its parent has used CUDA; "
            "start workers with 'spawn', as in DataLoader(..., multiprocessing_context='spawn')");
    throw Error(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

class EventPool {
public:
    ~EventPool() {
        for (cudaEvent_t event : idle_) cudaEventDestroy(event);
    }

    cudaEvent_t take() {
        const std::lock_guard lock(mutex_);
        cudaEvent_t event = nullptr;
        if (idle_.empty()) {
            check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync));
        } else {
            event = idle_.back();
            idle_.pop_back();
        }
        return event;
    }

    void give_back(cudaEvent_t event) {
        const std::lock_guard lock(mutex_);
        idle_.push_back(event);
    }

private:
    std::mutex mutex_;
    std::vector<cudaEvent_t> idle_;
};

namespace {

class CudaEvent final : public Event {
public:
    explicit CudaEvent(std::shared_ptr<EventPool> pool) : pool_(std::move(pool)), event_(pool_->take()) {}
    ~CudaEvent() override { pool_->give_back(event_); }
    CudaEvent(const CudaEvent&) = delete;
    CudaEvent& operator=(const CudaEvent&) = delete;

    bool reached() const override {
        if (was_reached_) return true;
        const cudaError_t status = cudaEventQuery(event_);
        if (status == cudaErrorNotReady) return false;
        check(status);
        return was_reached_ = true;
    }

    /// Waking a sleeping thread takes about as long as a frame's work, so short waits spin.
    void wait() const override {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(600);
        while (!reached())
            if (std::chrono::steady_clock::now() > deadline) check(cudaEventSynchronize(event_));
    }

    double milliseconds_since(const Event& earlier) const override {
        float elapsed = 0;
        check(cudaEventElapsedTime(&elapsed, static_cast<const CudaEvent&>(earlier).event_, event_));
        return elapsed;
    }

    cudaEvent_t handle() const { return event_; }

private:
    std::shared_ptr<EventPool> pool_;
    cudaEvent_t event_;
    mutable std::atomic<bool> was_reached_ = false;
};

MemoryPool make_pool(int device, cudaError_t (*allocate)(void**, size_t), cudaError_t (*release)(void*)) {
    return {[=](size_t bytes) {
                void* address = nullptr;
                check(cudaSetDevice(device));
                check(allocate(&address, bytes));
                return address;
            },
            [=](void* address) { release(address); }};
}

size_t free_device_bytes() {
    size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total));
    return free;
}

void* current_context() {
    void* context = nullptr;
    call_driver("cuCtxGetCurrent", &context);
    return context;
}

}  // namespace

struct CudaBackend::Resources {
    explicit Resources(int device)
        : device_pool(make_pool(device, cudaMalloc, cudaFree)),
          host_pool(make_pool(device, cudaMallocHost, cudaFreeHost)) {
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    }
    ~Resources() { cudaStreamDestroy(stream); }
    Resources(const Resources&) = delete;
    Resources& operator=(const Resources&) = delete;

    cudaStream_t stream = nullptr;
    MemoryPool device_pool, host_pool;
    std::shared_ptr<EventPool> events = std::make_shared<EventPool>();
    Array<std::byte> partials;
    Array<unsigned> zeroed;  // The workspace's ticket, then the counters.
};

class CudaBackend::Spares {
public:
    /// Null if there is none.
    std::unique_ptr<Resources> take() {
        const std::lock_guard lock(mutex_);
        if (idle_.empty()) return nullptr;
        std::unique_ptr<Resources> spare = std::move(idle_.back());
        idle_.pop_back();
        return spare;
    }

    void give_back(std::unique_ptr<Resources> spare) {
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(spare));
    }

private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<Resources>> idle_;
};

CudaBackend::CudaBackend(int device, std::weak_ptr<Spares> spares)
    : device_(device), spares_(std::move(spares)) {
    check(cudaSetDevice(device));
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device));
    if (const auto kept = spares_.lock()) own_ = kept->take();
    if (!own_) {
        own_ = std::make_unique<Resources>(device);
        own_->partials =
            array<std::byte>(core::GridWorkspace::max_blocks * core::GridWorkspace::max_value_bytes);
        own_->zeroed = array<unsigned>(32 + counter_count);
    }
    check(cudaMemsetAsync(own_->zeroed.data(), 0, own_->zeroed.size_bytes(), own_->stream));
}

CudaBackend::~CudaBackend() {
    cudaStreamSynchronize(own_->stream);
    if (const auto kept = spares_.lock()) kept->give_back(std::move(own_));
}

cudaStream_t CudaBackend::stream() const {
    check(cudaSetDevice(device_));
    return own_->stream;
}

core::GridWorkspace CudaBackend::workspace() const {
    return {own_->partials.data(), own_->zeroed.data()};
}

unsigned* CudaBackend::counters() const {
    return own_->zeroed.data() + 32;
}

MemoryPool& CudaBackend::pool(Memory memory) {
    return memory == Memory::device ? own_->device_pool : own_->host_pool;
}

int CudaBackend::blocks_for(int64_t items, int items_per_block, int blocks_per_multiprocessor) const {
    const int most = std::min(multiprocessors_ * blocks_per_multiprocessor, core::GridWorkspace::max_blocks);
    return static_cast<int>(std::clamp<int64_t>(ceil_div<int64_t>(items, items_per_block), 1, most));
}

std::string CudaBackend::description() const {
    return list_gpus().at(device_).name;
}

std::optional<CudaHandles> CudaBackend::cuda_handles() const {
    cudaStream_t current = stream();
    return CudaHandles{device_, current_context(), current, free_device_bytes};
}

std::unique_ptr<Backend> CudaBackend::fork() const {
    auto other = std::make_unique<CudaBackend>(device_, spares_);
    other->inference = inference;
    return other;
}

void CudaBackend::recycle_forks() {
    spares_ = spares_of_forks_ = std::make_shared<Spares>();
}

EventPtr CudaBackend::mark() {
    cudaStream_t current = stream();
    auto event = std::make_shared<CudaEvent>(own_->events);
    check(cudaEventRecord(event->handle(), current));
    return event;
}

EventPtr CudaBackend::mark_whole_device() {
    check(cudaSetDevice(device_));
    const CaptureGate::Pass pass = CaptureGate::for_whole_device();
    // Drivers before 555 can only wait.
    if (driver_function("cuCtxRecordEvent") == nullptr) {
        check(cudaDeviceSynchronize());
        return mark();
    }
    auto event = std::make_shared<CudaEvent>(own_->events);
    call_driver("cuCtxRecordEvent", current_context(), event->handle());
    return event;
}

void CudaBackend::wait_for(const Event& event) {
    check(cudaStreamWaitEvent(stream(), static_cast<const CudaEvent&>(event).handle()));
}

int CudaBackend::host_threads() const {
    return open_cpu_backend()->host_threads();
}

void CudaBackend::copy(ConstPixels src, Pixels dst) {
    check(cudaMemcpy2DAsync(dst.data, dst.pitch, src.data, src.pitch, src.row_length(), src.size.height,
                            cudaMemcpyDefault, stream()));
}

void CudaBackend::copy(const void* src, void* dst, size_t bytes) {
    check(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, stream()));
}

}  // namespace gpu

int driver_cuda_version() {
    int version = 0;
    cudaDriverGetVersion(&version);
    return version / 1000;
}

std::shared_ptr<void> keep_current_gpu() {
    static const auto get = reinterpret_cast<int (*)(void**)>(gpu::driver_function("cuCtxGetCurrent"));
    static const auto set = reinterpret_cast<int (*)(void*)>(gpu::driver_function("cuCtxSetCurrent"));
    if (get == nullptr) return nullptr;
    void* context = nullptr;
    get(&context);  // It fails, and leaves null, until CUDA has started.
    return {context, set};
}

std::vector<GpuInfo> list_gpus() {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
        cudaGetLastError();
        const int driver = driver_cuda_version();
        if (driver == 0) throw Error("no NVIDIA driver is installed");
        if (status == cudaErrorInitializationError) gpu::check(status);
        if (status != cudaErrorInsufficientDriver) throw Error(cudaGetErrorString(status));
        throw Error("NVIDIA's driver runs CUDA " + std::to_string(driver) + ", and this build needs " +
                    std::to_string(CUDART_VERSION / 1000) + "; update the driver, or build on this machine");
    }
    // Asking for the properties takes the driver milliseconds, and every run wants its device's name.
    static const std::vector<GpuInfo> gpus = [count] {
        std::vector<GpuInfo> found;
        for (int device = 0; device < count; ++device) {
            cudaDeviceProp properties{};
            gpu::check(cudaGetDeviceProperties(&properties, device));
            found.push_back(
                {properties.name, properties.major * 10 + properties.minor, properties.totalGlobalMem});
        }
        return found;
    }();
    return gpus;
}

std::unique_ptr<Backend> open_cuda_backend(int device) {
    const auto gpus = list_gpus();
    if (device < 0 || device >= std::ssize(gpus))
        throw Error("there is no GPU " + std::to_string(device) + "; the last is " +
                    std::to_string(gpus.size() - 1));
    gpu::check(cudaSetDevice(device));
    // Decoders wait inside the driver, and many of them should not each spin on a core.
    if (!is_embedded) gpu::check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    auto backend = std::make_unique<gpu::CudaBackend>(device);
    try {
        warm_up(*backend);
    } catch (const Error& error) {
        throw Error("this build cannot run on the " + gpus[device].name + " (" + error.what() +
                    "); build it for compute capability " + std::to_string(gpus[device].compute_capability));
    }
    return backend;
}

}  // namespace framelane
