#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Deinterlacer {
    static constexpr StageInfo info{
        .name = "deinterlace",
        .group = "Video",
        .help = "Removes the combing of interlaced video, and passes progressive frames by.",
        .prepares_picture = true,
        .synonyms = "comb fields yadif bwdif telecine pulldown ivtc bob"};

    enum class Order : uint8_t { stated, top, bottom };
    Order order = Order::stated;
    FieldRate rate = FieldRate::frame;

    static void declare(Params<Deinterlacer>& params) {
        params.add(
            &Deinterlacer::order,
            {.name = "order",
             .help =
                 "Which field comes first. Name it for a video that is marked wrongly; every frame is then "
                 "taken for interlaced.",
             .choices = {"auto", "top", "bottom"}});
        params.add(
            &Deinterlacer::rate,
            {.name = "rate",
             .help = "`frame` keeps each frame's first field. `field` gives a frame for each field, at twice "
                     "the rate. `film` undoes 3:2 pulldown.",
             .choices = {"frame", "field", "film"}});
    }

    Needs needs() const { return {.order = true, .frames_ahead = stride(), .pictures_behind = stride()}; }

    Deinterlacing deinterlacing() const {
        return {rate, rate == FieldRate::film ? stated_order() : FieldOrder::progressive};
    }

    void run(Step& step) const {
        const SourceFrame& now = step.source();
        if (now.rate != rate)
            throw UsageError(
                "rate decides which frames there are, so it takes a video that was opened with this chain");
        const auto* past = step.state<Past>();
        const SourcePointer before = past == nullptr       ? nullptr
                                     : now.is_second_field ? past->before
                                                           : past->last;
        step.set_state(Past{step.ahead(0).source_pointer(), before});
        // Of a film, the reader has left only those frames marked that it could not mend.
        const FieldOrder fields_order =
            order == Order::stated || rate == FieldRate::film ? now.field_order : stated_order();
        if (fields_order == FieldOrder::progressive) return;
        if (step.ahead(0).is_replaced())
            throw UsageError(
                "an earlier stage has changed the picture, which mixes its fields; put this stage first");

        const int distance = now.is_second_field ? 1 : stride();
        const SourceFrame* after = step.frames_ahead() >= distance ? &step.ahead(distance).source() : nullptr;
        const bool is_bottom_first = fields_order == FieldOrder::bottom_first;
        Fields fields{step.backend(), is_bottom_first != now.is_second_field ? 1 : 0, now.is_second_field};
        SourceFrame result = now;
        std::visit(
            [&]<class Planes>(Planes& planes) {
                const auto like_these = [&](const SourceFrame* other) {
                    return other != nullptr && other->is_like(now) ? &std::get<Planes>(other->pixels)
                                                                   : nullptr;
                };
                planes = fields.merged(like_these(before.get()), planes, like_these(after));
            },
            result.pixels);
        result.field_order = FieldOrder::progressive;
        result.planes_owner = std::make_shared<std::vector<Buffer>>(std::move(fields.owners));
        step.replace_source(std::make_shared<const SourceFrame>(std::move(result)));
    }

private:
    struct Past {
        SourcePointer last;
        SourcePointer before;  ///< The coded frame before that one's.
    };

    /// How many frames apart two coded ones are.
    int stride() const { return rate == FieldRate::field ? 2 : 1; }

    FieldOrder stated_order() const {
        if (order == Order::stated) return FieldOrder::progressive;
        return order == Order::top ? FieldOrder::top_first : FieldOrder::bottom_first;
    }

    /// Works on the planes as they were decoded, before chroma is enlarged or the picture is turned.
    struct Fields {
        Backend& backend;
        int kept_parity;
        bool keeps_second;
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
                                                       kept_parity, keeps_second, !before && !after});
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
