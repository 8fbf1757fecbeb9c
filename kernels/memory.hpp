#pragma once

#include <functional>
#include <memory>
#include <span>

#include "kernels/image.hpp"

namespace framelane {

enum class Memory : uint8_t {
    device,  ///< Only primitives may touch it.
    host,    ///< Primitives and the host both may; for results and transfers.
};

/// Returns its memory to the pool with the last copy.
using Buffer = std::shared_ptr<void>;

/// A view that keeps its memory alive.
template <class T>
struct Image : ImageView<T> {
    Buffer owner;
};

template <class T>
struct Array : std::span<T> {
    Buffer owner;
};

/// Recycles blocks by size, so that a warm pipeline never allocates. Safe to share between threads.
/// Buffers may outlive the pool.
class MemoryPool {
public:
    MemoryPool(std::function<void*(size_t)> allocate, std::function<void(void*)> release);
    /// Frees the idle blocks, so that a buffer that outlives it holds no more than its own.
    ~MemoryPool();
    MemoryPool(MemoryPool&&) = default;
    MemoryPool& operator=(MemoryPool&&) = delete;

    Buffer take(size_t bytes);

    /// Four sizes per doubling: pictures of nearly equal size share blocks, and little is wasted.
    static size_t block_size(size_t bytes);

    /// How often the pool had to ask for new memory.
    int64_t allocations() const;

private:
    struct Store;
    std::shared_ptr<Store> store_;
};

}  // namespace framelane
