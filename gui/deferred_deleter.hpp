#pragma once

#include <malloc.h>

#include <future>
#include <list>
#include <memory>

namespace framelane::gui {

/// Destroys things on other threads, because ending a job waits for the frame under way, which may take long.
class DeferredDeleter {
public:
    void add(std::shared_ptr<const void> thing) {
        if (!thing) return;
        under_way_.remove_if([](const auto& done) {
            return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
        under_way_.push_back(std::async(std::launch::async, [closing = std::move(thing)]() mutable {
            closing.reset();
            malloc_trim(0);  // Its frames were in the heaps of threads that have ended.
        }));
    }

private:
    std::list<std::future<void>> under_way_;
};

}  // namespace framelane::gui
