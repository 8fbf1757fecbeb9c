#pragma once

#include "pipeline/output/courier.hpp"
#include "pipeline/output/events/event_text.hpp"

namespace framelane {

/// Hands each event, as JSON, to a `Receiver` that is made from the sink's context.
template <class Target>
class EventSender : public Sink {
public:
    static constexpr Content content = Content::events;

    explicit EventSender(const SinkContext& context)
        : context_(context), target_(context), courier_(context, target_, most_waiting_events, "events") {}

    void write(Frame& /*frame*/) override { courier_.keep_going(); }
    void record(const SceneEvent& event) override { courier_.send({event_json(event, context_.input.name)}); }
    void finish(const std::stop_token& hurry) final {
        courier_.finish();
        // A live input cannot wait for its receiver, but a file can be run again.
        if (courier_.lost() > 0 && !context_.input.live && !hurry.stop_requested())
            throw Error(context_.settings.name() + " lacks events, so the run is not complete");
    }
    int64_t undelivered() const final { return courier_.lost(); }

protected:
    SinkContext context_;
    Target target_;

private:
    Courier courier_;
};

}  // namespace framelane
