// libFuzzer's entry for the parsers of what users type. FRAMELANE_PARSER names the one to run. Bad input must
// end in an `Error`, and whatever is accepted must survive being written and read again.
#include <cstdlib>
#include <map>
#include <sstream>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/code/declarations.hpp"
#include "pipeline/detection/opencv_files.hpp"
#include "pipeline/inference/graph/onnx_file.hpp"
#include "pipeline/inference/graph/plan.hpp"
#include "pipeline/input/demux/picture_bytes.hpp"
#include "pipeline/input/input_members.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/labels/box_file.hpp"
#include "pipeline/labels/dataset.hpp"
#include "pipeline/output/journal/presence.hpp"
#include "pipeline/output/provenance.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/review/stops.hpp"
#include "pipeline/server/tuning.hpp"
#include "pipeline/settings/job_file.hpp"
#include "pipeline/settings/site_file.hpp"
#include "pipeline/stages/picture/cube_file.hpp"

namespace framelane {
namespace {

void require(bool condition) {
    if (!condition) std::abort();
}

void fuzz_chain(const std::string& text) {
    const size_t line_end = text.find('\n');
    Chain chain = parse_chain(text.substr(0, line_end));
    require(parse_chain(chain_text(chain)) == chain);
    if (line_end != std::string::npos) apply_override(chain, text.substr(line_end + 1));
    for (const StageSettings& stage : chain)
        if (stage.type->group != "Detection" && stage.type->name != "lut")
            stage.type->make(stage.values);  // Those would open the files they name.
}

void fuzz_preset(const std::string& text) {
    const Chain chain = parse_preset(text, "/preset.toml");
    require(!chain.empty() && chain.size() <= max_stages);
    for (const StageSettings& stage : chain)
        for (size_t i = 0; i < stage.values.size(); ++i)
            require(stage.params()[i].accept(stage.values[i]) == stage.values[i]);
}

void fuzz_job(const std::string& text) {
    const RunSpec spec = make_spec(parse_job(text, "/job.toml"));
    require(make_spec(parse_job(job_text(spec, Secrets::shown), "/other/job.toml")).chain.make() ==
            spec.chain.make());
}

void fuzz_site(const std::string& text) {
    const SiteSpec site = parse_site(text, "/site.toml");
    const CameraSpec& camera = site.cameras.front();
    Chain chain = camera.run.chain.make();
    chain.back().enabled = !chain.back().enabled;
    if (text.size() % 2 == 0) std::ranges::reverse(chain);
    const SiteSpec saved = parse_site(site_text_with(site, camera.name, chain), "/site.toml");
    require(saved.cameras.size() == site.cameras.size());
    require(std::ranges::find(saved.cameras, camera.name, &CameraSpec::name)->run.chain.make() == chain);
}

void fuzz_patch(const std::string& text) {
    const Chain hiding = parse_chain("detect,track,zone@filter=keep=inside,zone,count,redact");
    Chain chain = hiding;
    server::apply_patch(chain, text);
    for (const size_t place : {0, 1, 2, 5}) require(chain[place] == hiding[place]);
    require(chain[3].value_of("keep") == hiding[3].value_of("keep"));
}

void fuzz_model(const std::string& text) {
    const HogTemplate model = parse_hog_model(text, "model.json").classifier;
    require(std::ssize(model.weights) == hog::blocks_in(model.window).area() * hog::block_features);
}

void fuzz_cascade(const std::string& text) {
    const CascadeModel model = parse_opencv_cascade(text);
    for (const CascadeStump& stump : model.stumps)
        require(stump.cell.x + 3 * stump.cell.width <= model.window.width);
}

void fuzz_boxes(const std::string& text) {
    for (const auto& [frame, boxes] :
         labels::parse_box_file(text, "labels.txt", labels::MotMarks{0.5}).frames)
        require(frame >= 0 && boxes.at(0).box.width > 0);
}

void fuzz_dataset(const std::string& text) {
    std::vector<Detection> boxes;
    if (text.starts_with('{'))
        boxes = labels::parse_coco(text, "labels.json").splits.at(0).pictures.at(0).boxes;
    else if (text.starts_with('<'))
        boxes = labels::parse_voc(text, "a.xml").value_or(labels::LabelledPicture{}).boxes;
    else
        boxes = labels::parse_yolo_rows(text, "a.txt", {}, text.size() % 2 == 0);
    for (const Detection& label : boxes) require(label.box.width > 0 && label.box.height > 0);
}

void fuzz_onnx(const std::string& bytes) {
    const inference::Graph graph = inference::read_graph(bytes);
    require(inference::read_graph(inference::with_input_shapes(bytes, {{.name = "x", .shape = {1, 300}}}))
                .nodes.size() == graph.nodes.size());
    const net::Program program = inference::plan_for(graph, {16, 8}, graph.outputs).program;
    for (const net::Layer& layer : program.layers) {
        for (const net::Slice& slice : layer.sources)
            require(slice.first + slice.channels <= program.maps.at(slice.map).channels);
        const net::FeatureMap& result = program.maps.at(layer.result);
        require(std::cmp_less_equal(2 * (result.offset + result.size.area() * result.channels),
                                    program.workspace_bytes));
    }
    for (const net::Pass& pass : program.passes)
        for (const net::Instruction& instruction : pass.instructions)
            for (const int which : {0, 1})
                require(instruction.kinds[which] == net::Operand::constant ||
                        instruction.operands[which] <
                            program.workspace_bytes /
                                (instruction.kinds[which] == net::Operand::single ? 4 : 2));
}

void fuzz_names(const std::string& text) {
    display_name(text);
    require(display_name("rtsp://user:\x01secret\x02" + text + "@host/").find("user:\x01secret\x02") ==
            std::string::npos);
    require(without_secrets(" http://h/" + text + "&key=\x01secret\x02", {}).find("&key=\x01secret\x02") ==
                std::string::npos ||
            text.find_first_of(" '\"\n") != std::string::npos);
    if (const auto pattern = SequencePattern::parse(text))
        require(!pattern->libav_pattern().empty() && pattern->file(1) != pattern->file(2));
    require(parse_time(text) >= 0);
}

void fuzz_amounts(const std::string& text) {
    if (const auto time = parse_clock_time(text); time && iso_text(*time) < "9999")
        require(iso_text(*time).size() >= 32);
    if (text.ends_with('B')) require(parse_byte_size(text) >= 1000);
    if (text.size() % 2 == 0) require(parse_duration(text) >= 1);
    require(parse_bit_rate(text) >= 10'000);
}

void fuzz_cube(const std::string& text) {
    const stages::ColorCube cube = stages::parse_cube(text, "look.cube");
    const int side = cube.side;
    require(std::ssize(cube.nodes) == ptrdiff_t{side} * side * side);
    const std::vector<CubePlace> places = cube.places_for(256);
    for (int i = 0, stride = 1; i < 3 * 256; stride *= ++i % 256 == 0 ? side : 1) {
        const CubePlace place = places.at(i);
        require(place.offset >= 0 && place.offset <= (side - 2) * stride);
        require(place.weight >= 0 && place.weight <= 1 << CubePlace::weight_bits);
    }
}

void fuzz_kernel(const std::string& text) {
    for (const code::DeclaredParam& param : code::read_declarations(text, "kernel.cu").params)
        require(!param.name.empty() && param.least <= param.initial && param.initial <= param.most);
}

void fuzz_photo(const std::string& bytes) {
    rare_picture_format(bytes);
    if (const auto film = film_offset(bytes)) require(bytes.substr(*film + 4, 4) == "ftyp");
    for (const int orientation : {exif_orientation(bytes), heif_view(bytes).orientation})
        require(orientation >= 1 && orientation <= 8);
}

void fuzz_playlist(const std::string& text) {
    require(playlist_entries(text, "").size() <= text.size());
}

void fuzz_provenance(const std::string& text) {
    if (parse_provenance(text, "digest")) require(!parse_provenance(text, "another"));
}

void fuzz_journal(const std::string& text) {
    std::istringstream lines(text);
    const JournalContent content = read_journal(lines);
    Presence presence;
    std::string written = checkpoint_line(nlohmann::json::object());
    for (const JournalEntry& entry : content.entries) {
        presence.add(entry);
        written += entry_line(entry);
    }
    std::istringstream again(written);
    require(read_journal(again).entries.size() == content.entries.size());
    require(presence.closing_events().size() <= content.entries.size() + 1);
}

void fuzz_edits(const std::string& text) {
    const review::EditsFile file = review::parse_edits(text, "edits.toml");
    require(review::parse_edits(review::edits_text(file), "edits.toml") == file);
    require(review::edits_json(file.edits).starts_with('{'));
}

void fuzz_analysis(const std::string& bytes) {
    const auto analysis = std::make_shared<review::Analysis>();
    std::istringstream stored(bytes);
    analysis->read(stored);
    const review::Review review({}, analysis);
    for (const review::Stop& stop : review::find_stops(review, {}))
        require(review.covers(stop.riskiest().frame));
    analysis->findings(analysis->frames()->first);
    analysis->stage_results(analysis->frames()->first);
}

}  // namespace
}  // namespace framelane

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace framelane;
    static const auto parser = [] {
        const std::map<std::string, void (*)(const std::string&)> all{
            {"chain", fuzz_chain},       {"preset", fuzz_preset},     {"model", fuzz_model},
            {"cascade", fuzz_cascade},   {"boxes", fuzz_boxes},       {"names", fuzz_names},
            {"photo", fuzz_photo},       {"playlist", fuzz_playlist}, {"provenance", fuzz_provenance},
            {"dataset", fuzz_dataset},   {"onnx", fuzz_onnx},         {"edits", fuzz_edits},
            {"analysis", fuzz_analysis}, {"amounts", fuzz_amounts},   {"cube", fuzz_cube},
            {"kernel", fuzz_kernel},     {"journal", fuzz_journal},   {"job", fuzz_job},
            {"site", fuzz_site},         {"patch", fuzz_patch}};
        const char* name = std::getenv("FRAMELANE_PARSER");
        return all.at(name != nullptr ? name : "chain");
    }();
    try {
        parser(std::string(data, data + size));
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
