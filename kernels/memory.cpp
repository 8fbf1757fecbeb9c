#include "kernels/memory.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <vector>

namespace framelane {
size_t MemoryPool::block_size(size_t bytes) {
    constexpr size_t smallest = 512;
    return round_up(std::max(bytes, smallest), std::max(std::bit_floor(bytes) / 4, smallest));
}

struct MemoryPool::Store {
    struct Block {
        void* address;
        size_t bytes;
        int64_t returned_at;
    };

    std::function<void*(size_t)> allocate;
    std::function<void(void*)> release;
    std::mutex mutex;
    std::vector<Block> idle;  // Oldest first.
    int64_t requests = 0, allocations = 0;
    bool is_closed = false;

    void close() {
        const std::lock_guard lock(mutex);
        is_closed = true;
        for (const Block& block : idle) release(block.address);
        idle.clear();
    }

    /// Frees what a change of frame size or of the chain left behind.
    void release_stale() {
        constexpr int64_t patience = 512;
        std::erase_if(idle, [&](const Block& block) {
            if (requests - block.returned_at < patience) return false;
            release(block.address);
            return true;
        });
    }

    void* take(size_t bytes) {
        const std::lock_guard lock(mutex);
        ++requests;
        // The most recently used block is the likeliest to be in cache.
        const auto match =
            std::find_if(idle.rbegin(), idle.rend(), [&](auto& b) { return b.bytes == bytes; });
        if (match == idle.rend()) {
            release_stale();
            ++allocations;
            return allocate(bytes);
        }
        void* address = match->address;
        idle.erase(std::next(match).base());
        return address;
    }

    void give_back(void* address, size_t bytes) {
        const std::lock_guard lock(mutex);
        if (is_closed)
            release(address);
        else
            idle.push_back({address, bytes, requests});
    }
};

MemoryPool::MemoryPool(std::function<void*(size_t)> allocate, std::function<void(void*)> release)
    : store_(std::make_shared<Store>()) {
    store_->allocate = std::move(allocate);
    store_->release = std::move(release);
}

MemoryPool::~MemoryPool() {
    if (store_) store_->close();
}

Buffer MemoryPool::take(size_t bytes) {
    const size_t size = block_size(bytes);
    return {store_->take(size), [store = store_, size](void* address) { store->give_back(address, size); }};
}

int64_t MemoryPool::allocations() const {
    const std::lock_guard lock(store_->mutex);
    return store_->allocations;
}

}  // namespace framelane
