#include "pipeline/run/review/analysis_task.hpp"

#include "pipeline/base/priority.hpp"

namespace framelane::review {

AnalysisTask::AnalysisTask(const InputSettings& input, const Chain& chain, const Backend& backend,
                           const Log& log)
    : task_([=, this, &backend](Task<std::string>& task) {
          yield_to_the_window();
          try {
              analyse(input, chain, Purpose::viewer, *analysis_, *backend.fork(), log, task.stop_token(),
                      [](const FrameFacts& /*frame*/, std::optional<double> /*length*/) { return true; });
          } catch (const std::exception& error) {
              analysis_->end(Analysis::State::abandoned);
              task.update([&](std::string& failure) { failure = error.what(); });
          }
      }) {}

}  // namespace framelane::review
