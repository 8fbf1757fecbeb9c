#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipeline/output/events/event_text.hpp"
#include "pipeline/output/results/json_lines_writer.hpp"
#include "python/native/bindings.hpp"

namespace framelane::python {
namespace {

using library::OwnedFrame;

/// The images of some frames. An index of nothing stands for all of them.
class Images {
public:
    explicit Images(const std::vector<const OwnedFrame*>& owned) : exchange_(owned.at(0)->exchange) {
        std::vector<const Frame*> frames(owned.size());
        std::ranges::transform(owned, frames.begin(), [](const OwnedFrame* each) { return &each->frame; });
        packed_ = run_unlocked(exchange_->gpu(), [&] { return exchange_->lend(frames); });
    }

    nb::ndarray<nb::array_api, uint8_t> view(std::optional<int> index) const {
        const std::array<size_t, 4> shape{
            static_cast<size_t>(packed_.count), static_cast<size_t>(packed_.size.height),
            static_cast<size_t>(packed_.size.width), static_cast<size_t>(packed_.channels)};
        const auto dimensions = std::span(shape).subspan(index ? 1 : 0);
        const nb::capsule owner(new Buffer(packed_.bytes),
                                [](void* buffer) noexcept { delete static_cast<Buffer*>(buffer); });
        const std::optional<int> gpu = exchange_->gpu();
        return {start_of(index),
                dimensions.size(),
                dimensions.data(),
                owner,
                nullptr,
                nb::dtype<uint8_t>(),
                gpu ? nb::device::cuda::value : nb::device::cpu::value,
                gpu.value_or(0)};
    }

    void download(std::optional<int> index, const nb::ndarray<uint8_t, nb::c_contig, nb::device::cpu>& host,
                  bool is_shared) const {
        run_unlocked(exchange_->gpu(),
                     [&] { exchange_->download(start_of(index), {host.data(), host.size()}, is_shared); });
    }

private:
    uint8_t* start_of(std::optional<int> index) const {
        return static_cast<uint8_t*>(packed_.bytes.get()) + index.value_or(0) * packed_.bytes_each();
    }

    std::shared_ptr<library::ImageExchange> exchange_;
    library::PackedImages packed_;
};

}  // namespace

std::optional<library::ExternalImage> array_of(const std::optional<Tensor>& tensor) {
    if (!tensor) return std::nullopt;
    const auto& [pixels, has_unknown_writers] = *tensor;
    if (pixels.dtype() != nb::dtype<uint8_t>())
        throw UsageError("an image must be of uint8, with levels from 0 to 255");
    const std::span shape(pixels.shape_ptr(), pixels.ndim());
    const int64_t channels = shape.size() == 3 ? shape[2] : 1;
    if (shape.size() < 2 || shape.size() > 3 || pixels.size() == 0 || channels == 2 || channels > 4)
        throw UsageError(fmt::format("an image must be height x width x 3 (RGB), x 4 (RGBA) or x 1, got {}",
                                     fmt::join(shape, " x ")));
    const auto side = [&](int axis) { return static_cast<int>(std::min<int64_t>(shape[axis], INT_MAX)); };
    library::ExternalImage array{{static_cast<const uint8_t*>(pixels.data()),
                                  {side(1), side(0)},
                                  static_cast<int>(channels),
                                  pixels.stride(0),
                                  pixels.stride(1),
                                  shape.size() == 3 ? pixels.stride(2) : 0}};
    array.has_unknown_writers = has_unknown_writers;
    const int device = pixels.device_type();
    if (device == nb::device::cuda::value || device == nb::device::cuda_managed::value)
        array.gpu = pixels.device_id();
    else if (device != nb::device::cpu::value && device != nb::device::cuda_host::value)
        throw UsageError("an image must be on the host or on an NVIDIA GPU");
    return array;
}

void bind_frames(nb::module_& module) {
    nb::class_<OwnedFrame>(module, "Frame")
        .def_prop_ro("number", [](const OwnedFrame& owned) { return owned.frame.source().index; })
        .def_prop_ro("gpu", [](const OwnedFrame& owned) { return owned.exchange->gpu(); })
        .def_prop_ro("shape",
                     [](const OwnedFrame& owned) {
                         return std::tuple(owned.frame.size().height, owned.frame.size().width,
                                           owned.frame.is_gray() ? 1 : 3);
                     })
        .def("json", [](const OwnedFrame& owned) { return text_of(json_line(owned.frame)); })
        .def("events",
             [](const OwnedFrame& owned) {
                 std::vector<std::string> events;
                 events.reserve(owned.frame.events.size());
                 for (const SceneEvent& event : owned.frame.events)
                     events.push_back(event_json(event, owned.lineage.origin->info.name));
                 return events;
             })
        .def("stream_on", [](const OwnedFrame& owned, int gpu) {
            return reinterpret_cast<uintptr_t>(
                run_unlocked(gpu, [&] { return owned.exchange->stream_on(gpu); }));
        });
    nb::class_<Images>(module, "Images")
        .def(nb::init<const std::vector<const OwnedFrame*>&>())
        .def("view", &Images::view, nb::arg().none())
        .def("download", &Images::download, nb::arg().none(), nb::arg().noconvert(), nb::arg());
}

}  // namespace framelane::python
