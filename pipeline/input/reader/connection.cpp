#include "pipeline/input/reader/connection.hpp"

#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/pause.hpp"

namespace framelane {

Connection::Connection(const InputSettings& input, std::optional<CudaHandles> gpu,
                       std::function<void(AvPacket)> on_side_packet, Log log, std::stop_token stop)
    : name_(display_name(input.name)),
      log_(std::move(log)),
      stop_(std::move(stop)),
      gpu_(gpu),
      on_side_packet_(std::move(on_side_packet)),
      endpoint_(input, log_) {
    connect(log_);
}

void Connection::connect(const Log& log) {
    decoder_.reset();
    demuxer_.reset();
    demuxer_ = std::make_unique<Demuxer>(endpoint_, stop_, log);
    try {
        decoder_ = std::make_unique<StreamDecoder>(*demuxer_, gpu_, on_side_packet_);
    } catch (const Error& error) {
        throw Error(name_ + ": " + error.what());
    }
}

void Connection::reopen() {
    connect(Log{});  // Whatever there is to say was said at the first connection.
}

std::string Connection::reason_for_end() const {
    return demuxer_->failure().empty() ? "the stream ended" : demuxer_->failure();
}

void Connection::report(const std::string& reason) {
    const bool is_news = !outage_->was_reported();
    outage_->report(reason);
    if (is_news && endpoint_.settings.on_offline) endpoint_.settings.on_offline();
}

void Connection::reconnect() {
    // A playlist that has stopped growing may simply be complete, which only a new look at it tells.
    const bool may_be_complete = demuxer_->is_bursty() && !outage_ && demuxer_->failure().empty();
    if (!outage_) outage_.emplace(name_, log_);
    if (!may_be_complete) report(reason_for_end());
    while (!stop_.stop_requested()) {
        pause_until(Clock::now() + outage_->next_pause(), stop_);
        try {
            return reopen();
        } catch (const Interrupted&) {
            return;
        } catch (const Error& error) {
            report(error.what());
        }
    }
}

std::optional<double> Connection::note_frame() {
    const Clock::time_point before = std::exchange(last_arrival_, Clock::now());
    if (!outage_) return std::nullopt;
    const double gap = std::chrono::duration<double>(last_arrival_ - before).count();
    outage_->report_end(gap);
    outage_.reset();
    return gap;
}

}  // namespace framelane
