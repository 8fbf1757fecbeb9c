
#include "pipeline/run/library/push_chain.hpp"
#include "python/native/bindings.hpp"
#include "python/native/rows.hpp"

namespace framelane::python {
namespace {

/// The Python class around it lets one thread in at a time.
class BoundChain {
public:
    BoundChain(const Keywords& keywords, double rate) {
        const RunSpec spec = spec_of(keywords);
        is_offline_ = spec.offline;
        std::stop_source stop;
        run_interruptibly(stop, [&] {
            Chain chain = spec.chain.make();
            std::unique_ptr<Backend> backend = spec.open_backend(queued_log());
            fetch::provide(chain, *backend, downloads(stop));
            chain_.emplace(std::move(chain), std::move(backend), rate, queued_log());
        });
    }

    std::optional<int> gpu() const { return chain_->exchange().gpu(); }

    uintptr_t stream_on(int device) const {
        return reinterpret_cast<uintptr_t>(
            run_unlocked(device, [&] { return chain_->exchange().stream_on(device); }));
    }

    void set(const nb::bytes& assignment) {
        std::stop_source stop;
        run_interruptibly(
            stop, [&, text = std::string(assignment.c_str())] { chain_->set(text, downloads(stop)); });
    }

    void push(const library::OwnedFrame* frame, const std::optional<Tensor>& tensor,
              std::optional<double> time, const std::vector<Row>& rows, bool has_detector,
              bool wants_low_latency) {
        library::PushInput input{frame, array_of(tensor), time, {}, {}, has_detector, wants_low_latency};
        for (const Row& row : rows) {
            Detection& detection = (is_frames_own(row) ? input.frames_detections : input.detections)
                                       .emplace_back(detection_of(row));
            detection.interpolated = detection.is_kept = false;  // Only this chain's own stages decide those.
        }
        run_unlocked(input.array && input.array->gpu ? input.array->gpu : gpu(),
                     [&] { chain_->push(std::move(input)); });
    }

    std::optional<library::OwnedFrame> pop(bool is_due) {
        auto frame = run_unlocked(gpu(), [&] { return is_due ? chain_->pop_now() : chain_->pop(); });
        pass_on_log();
        return frame;
    }

    void diagnose_end() {
        if (chain_.is_here()) chain_->diagnose_end();
        pass_on_log();
    }

private:
    fetch::Context downloads(const std::stop_source& stop) const {
        return {.log = queued_log(), .stop = stop.get_token(), .is_offline = is_offline_};
    }

    bool is_offline_ = false;
    ProcessLocal<library::PushChain> chain_;
};

}  // namespace

void bind_chain(nb::module_& module) {
    nb::class_<BoundChain>(module, "Chain")
        .def(nb::init<const Keywords&, double>())
        .def_prop_ro("gpu", &BoundChain::gpu)
        .def("stream_on", &BoundChain::stream_on)
        .def("set", &BoundChain::set)
        .def("push", &BoundChain::push, nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg())
        .def("pop", &BoundChain::pop)
        .def("diagnose_end", &BoundChain::diagnose_end);
}

}  // namespace framelane::python
