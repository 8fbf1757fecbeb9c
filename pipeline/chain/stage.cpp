#include "pipeline/chain/stage.hpp"

#include "kernels/error.hpp"

namespace framelane {

void Step::replace(Picture picture) const {
    std::optional<Mapping> map = frame.mapping();
    if (map && picture.size != frame.size()) map = map->showing(box_of(frame.size()), picture.size);
    frame.set_picture(std::move(picture), map);
}

void Step::replace_luma(Picture new_luma) const {
    replace(frame.is_gray() ? std::move(new_luma) : with_luma(backend, picture(), luma(), new_luma));
}

const Mapping& Step::mapping() const {
    const std::optional<Mapping>& map = frame.mapping();
    if (!map)
        throw Error("positions in a mosaic have no place in the source; put 'source' before this stage");
    return *map;
}

void Step::report(std::string_view name, decltype(Field::value) value) const {
    auto& reports = frame.reports;
    auto own = std::ranges::find(reports, stage_id_, &Report::stage_id);
    if (own == reports.end()) own = reports.insert(own, {stage_id_, {}});
    own->fields.push_back({name, std::move(value)});
}

void Step::draw(Outline outline) const {
    outline.stage_id = stage_id_;
    frame.outlines.push_back(std::move(outline));
}

}  // namespace framelane
