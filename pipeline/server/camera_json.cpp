#include "pipeline/server/camera_json.hpp"

#include <array>

#include "pipeline/chain/chain_json.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/output/results/json_lines_writer.hpp"
#include "pipeline/server/tuning.hpp"

namespace framelane::server {
namespace {

Json counters_of(const Frame& frame) {
    Json counters = Json::array();
    for (const CounterState& counter : frame.counter_states)
        counters.push_back(counter.is_zone
                               ? Json{{"stage", counter.stage_id}, {"occupancy", counter.occupancy()}}
                               : Json{{"stage", counter.stage_id},
                                      {"forward", counter.forward},
                                      {"backward", counter.backward}});
    return counters;
}

Chain without_folders(Chain chain) {
    for (StageSettings& stage : chain)
        for (size_t i = 0; i < stage.values.size(); ++i)
            if (stage.params()[i].is_path(stage.values[i]))
                stage.values[i] = std::filesystem::path(to_text(stage.values[i])).filename().string();
    return chain;
}

Json controls_of(const Chain& chain) {
    constexpr std::array<std::string_view, 4> shapes{"none", "rectangle", "line", "polygon"};
    Json stages = Json::array();
    for (const StageSettings& stage : chain) {
        Json& entry = stages.emplace_back(Json::parse(stage_types_json({&stage.type, 1})).front());
        entry["id"] = stage.id;
        entry["shape"] = shapes.at(static_cast<size_t>(stage.type->shape));
        entry["locked"] = lock_on(chain, stage, "enabled");
        for (Json& param : entry["parameters"])
            param["locked"] = lock_on(chain, stage, param["name"].get<std::string>());
    }
    return stages;
}

/// Lines and zones are in the pixels of the camera's first frame, wherever the chain has moved those.
Json geometry_of(const Frame& frame) {
    const Size size = frame.source().size, first = frame.source().first_size.value_or(size);
    Json geometry{{"picture", {frame.size().width, frame.size().height}},
                  {"source", {first.width, first.height}},
                  {"to_picture", nullptr}};
    if (!frame.mapping()) return geometry;
    const Mapping map = Mapping{}.showing(box_of(first), size).through(*frame.mapping()).inverse();
    geometry["to_picture"] = {map.scale_x, map.shear_y, map.shear_x, map.scale_y, map.offset_x, map.offset_y};
    return geometry;
}

}  // namespace

Json camera_summary(const CameraView& camera) {
    const RunStatus& status = camera.status;
    Json json{{"name", camera.plan->name()},
              {"state", camera.state_name()},
              {"fps", std::round(10 * status.fps) / 10},
              {"dropped", status.dropped},
              {"frames", status.frames},
              {"frozen", status.is_frozen},
              {"covered", status.is_covered},
              {"redacts", ChainTraits(camera.plan->chain).hides()},
              {"counts", camera.frame ? counters_of(*camera.frame) : Json::array()}};
    if (!camera.reason.empty()) json["reason"] = without_addresses(camera.reason);
    return json;
}

Json camera_details(const CameraView& camera) {
    const Chain& chain = camera.plan->chain;
    Json json = camera_summary(camera);
    json["chain"] =
        Json::parse(preset_json(without_folders(chain_for_outputs(chain, camera.plan->settings.output))));
    json["results"] = camera.frame ? Json::parse(json_line(*camera.frame)) : Json();
    json["geometry"] = camera.frame ? geometry_of(*camera.frame) : Json();
    json["controls"] = controls_of(chain);
    return json;
}

std::string without_addresses(std::string message) {
    for (size_t at = message.find("://"); at != std::string::npos; at = message.find("://")) {
        const size_t begin = message.find_last_of(" '\"", at) + 1;
        size_t end = std::min(message.find_first_of(" \n", at), message.size());
        if (end > at + 3 && message[end - 1] == ':') --end;
        message.replace(begin, end - begin, "its address");
    }
    return message;
}

}  // namespace framelane::server
