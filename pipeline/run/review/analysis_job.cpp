#include "pipeline/run/review/analysis_job.hpp"

#include "pipeline/base/priority.hpp"

namespace framelane::review {

AnalysisJob::AnalysisJob(InputSettings input, Chain chain, const Backend& backend, Log log) {
    std::packaged_task<std::string(std::stop_token)> work(
        [this, &backend, input = std::move(input), chain = std::move(chain),
         log = std::move(log)](const std::stop_token& stop) -> std::string {
            yield_to_the_window();
            try {
                analyse(input, chain, Portraits::take, *analysis_, *backend.fork(), log, stop,
                        [](const FrameFacts& /*frame*/, std::optional<double> /*length*/) { return true; });
                return "";
            } catch (const std::exception& error) {
                analysis_->end(Analysis::State::abandoned);
                return error.what();
            }
        });
    failure_ = work.get_future();
    thread_ = std::jthread(std::move(work));
}

bool AnalysisJob::wait_for(std::chrono::milliseconds time) const {
    return std::shared_future(failure_).wait_for(time) == std::future_status::ready;
}

std::string AnalysisJob::failure() const {
    return wait_for(std::chrono::milliseconds(0)) ? std::shared_future(failure_).get() : "";
}

}  // namespace framelane::review
