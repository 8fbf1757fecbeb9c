#pragma once

#include "pipeline/output/async_sender.hpp"
#include "pipeline/output/events/event_text.hpp"

namespace framelane {

/// Hands each event, as JSON, to a `Transport` that is made from the sink's context.
template <class Target>
class EventSender : public Sink {
public:
    static constexpr Content content = Content::events;

    explicit EventSender(const SinkContext& context)
        : context_(context), target_(context), sender_(context, target_, most_waiting_events, "events") {}

    void write(Frame& /*frame*/) override { sender_.keep_going(); }
    void record(const SceneEvent& event) override { sender_.send({event_json(event, context_.input.name)}); }
    void finish(const std::stop_token& abort_token) final {
        sender_.finish();
        // A live input cannot wait for its receiver, but a file can be run again.
        if (sender_.lost() > 0 && !context_.input.live && !abort_token.stop_requested())
            throw Error(context_.settings.name() + " lacks events, so the run is not complete");
    }
    int64_t undelivered() const final { return sender_.lost(); }

protected:
    SinkContext context_;
    Target target_;

private:
    AsyncSender sender_;
};

}  // namespace framelane
