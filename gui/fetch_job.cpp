#include "gui/fetch_job.hpp"

#include <utility>

#include "gui/window.hpp"

namespace framelane::gui {

FetchJob::FetchJob(std::vector<std::string> names, const Backend& backend, Log log)
    : thread_([this, &backend, names = std::move(names), log = std::move(log)](const std::stop_token& stop) {
          const auto show = [this](const std::string& line) {
              const std::lock_guard lock(mutex_);
              if (std::exchange(progress_, line) != line) Window::wake();
          };
          try {
              for (const std::string& name : names) fetch::get(name, backend, {log, show, stop});
          } catch (const std::exception& error) {
              if (!stop.stop_requested()) log.warn(error.what());
          }
          has_ended_ = true;
          Window::wake();
      }) {}

std::string FetchJob::progress() const {
    const std::lock_guard lock(mutex_);
    return progress_;
}

}  // namespace framelane::gui
