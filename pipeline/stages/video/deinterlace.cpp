#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Deinterlacer {
    static constexpr StageInfo info{
        .name = "deinterlace",
        .group = "Video",
        .help =
            "Removes the combing of interlaced video. It keeps each frame's first field, "
            "and passes progressive frames by.",
        .deinterlaces = true,
        .prepares_picture = true,
        .synonyms = "comb fields yadif bwdif"};

    enum class Order : uint8_t { stated, top, bottom };
    Order order = Order::stated;

    static void declare(Params<Deinterlacer>& params) {
        params.add(
            &Deinterlacer::order,
            {.name = "order",
             .help =
                 "Which field comes first. Name it for a video that is marked wrongly; every frame is then "
                 "taken for interlaced.",
             .choices = {"auto", "top", "bottom"}});
    }

    static Needs needs() { return {.order = true, .frames_ahead = 1, .pictures_behind = 1}; }

    void run(Step& step) const {
        const SourceFrame& now = step.source();
        const auto* before = step.state<SourcePointer>();
        step.set_state(step.ahead(0).source_pointer());
        if (order == Order::stated && now.field_order == FieldOrder::progressive) return;
        if (step.ahead(0).is_replaced())
            throw UsageError(
                "an earlier stage has changed the picture, which mixes its fields; put this stage first");

        const bool keeps_bottom =
            order == Order::stated ? now.field_order == FieldOrder::bottom_first : order == Order::bottom;
        Fields fields{step.backend(), keeps_bottom ? 1 : 0};
        SourceFrame result = now;
        std::visit(
            [&]<class Planes>(Planes& planes) {
                const auto like_these = [&](const SourceFrame* other) {
                    const Planes* found = other != nullptr ? std::get_if<Planes>(&other->pixels) : nullptr;
                    return found != nullptr && layout_of(*found) == layout_of(planes) ? found : nullptr;
                };
                planes =
                    fields.merged(like_these(before != nullptr ? before->get() : nullptr), planes,
                                  like_these(step.frames_ahead() > 0 ? &step.ahead(1).source() : nullptr));
            },
            result.pixels);
        result.planes_owner = std::make_shared<std::vector<Buffer>>(std::move(fields.owners));
        step.replace_source(std::make_shared<const SourceFrame>(std::move(result)));
    }

private:
    using Layout = std::tuple<Size, Size, int, bool>;

    static Layout layout_of(const Picture& picture) { return {picture.size, {}, picture.channels, false}; }
    template <class Sample>
    static Layout layout_of(const YuvPlanes<Sample>& planes) {
        return {planes.y.size, planes.u.size, planes.u.channels,
                planes.u.channels == 2 && planes.v.data < planes.u.data};
    }

    /// Works on the planes as they were decoded, before chroma is enlarged or the picture is turned.
    struct Fields {
        Backend& backend;
        int kept_parity;
        std::vector<Buffer> owners;

        /// Either neighbour may be empty.
        template <class Sample>
        ImageView<Sample> plane(ImageView<const Sample> before, ImageView<const Sample> now,
                                ImageView<const Sample> after) {
            const Image<Sample> spacious =
                backend.image<Sample>({now.size.width, now.size.height + 1}, now.channels);
            owners.push_back(spacious.owner);
            const ImageView<Sample> dst = spacious.crop({0, 0, now.size.width, now.size.height});
            if (now.size.height < 2) {
                backend.copy(now.template as<uint8_t>(), dst.template as<uint8_t>());
                return dst;
            }
            backend.for_each_pixel({now.row_length(), ceil_div(now.size.height, 2)},
                                   Deinterlace<Sample>{before ? before : now, now, after ? after : now, dst,
                                                       kept_parity, !before && !after});
            return dst;
        }

        Picture merged(const Picture* before, const Picture& now, const Picture* after) {
            const Pixels result = plane<uint8_t>(before != nullptr ? *before : Picture{}, now,
                                                 after != nullptr ? *after : Picture{});
            return {result, owners.back()};
        }

        template <class Sample>
        YuvPlanes<Sample> merged(const YuvPlanes<Sample>* before, YuvPlanes<Sample> now,
                                 const YuvPlanes<Sample>* after) {
            using View = ImageView<const Sample>;
            const auto merge = [&](View YuvPlanes<Sample>::* which) {
                now.*which = plane<Sample>(before != nullptr ? before->*which : View{}, now.*which,
                                           after != nullptr ? after->*which : View{});
            };
            merge(&YuvPlanes<Sample>::y);
            if (!now.u) return now;
            auto first = &YuvPlanes<Sample>::u, second = &YuvPlanes<Sample>::v;
            if (now.u.channels == 1) {
                merge(first);
                merge(second);
                return now;
            }
            // The rows of whichever comes first hold both.
            if (now.v.data < now.u.data) std::swap(first, second);
            merge(first);
            now.*second = now.*first;
            ++(now.*second).data;
            return now;
        }
    };
};

template const StageType& type_of<Deinterlacer>();

}  // namespace framelane::stages
