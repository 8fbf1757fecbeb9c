#include "pipeline/run/library/push_writer.hpp"
#include "python/native/bindings.hpp"
#include "python/native/rows.hpp"

namespace framelane::python {
namespace {

/// The Python class around it lets one thread in at a time.
class Writer {
public:
    explicit Writer(const Keywords& keywords) {
        const OutputSettings settings = spec_of(keywords).make_outputs();
        run_interruptibly(abort_token_,
                          [&] { writer_.emplace(settings, queued_log(), abort_token_.get_token()); });
    }

    void write(const library::OwnedFrame& frame, const std::optional<Tensor>& tensor,
               const std::optional<std::vector<Row>>& rows) {
        std::optional<std::vector<Detection>> detections;
        if (rows) std::ranges::transform(*rows, std::back_inserter(detections.emplace()), detection_of);
        run_interruptibly(abort_token_, [&, array = array_of(tensor)] {
            writer_->write(frame, array, std::move(detections));
        });
    }

    void close(bool is_complete) {
        if (writer_.is_here()) run_interruptibly(abort_token_, [&] { writer_->close(is_complete); });
    }

private:
    std::stop_source abort_token_;
    ProcessLocal<library::PushWriter> writer_;
};

}  // namespace

void bind_writer(nb::module_& module) {
    nb::class_<Writer>(module, "Writer")
        .def(nb::init<const Keywords&>())
        .def("write", &Writer::write, nb::arg(), nb::arg().none(), nb::arg().none())
        .def("close", &Writer::close);
}

}  // namespace framelane::python
