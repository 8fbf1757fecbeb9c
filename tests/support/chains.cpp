#include "tests/support/chains.hpp"

#include <list>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/input/reader/video_reader.hpp"
#include "pipeline/output/gate.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {

SourcePointer make_source(Backend& backend, const HostImage& image, int64_t index) {
    return std::make_shared<SourceFrame>(
        SourceFrame{StoredPicture::of(upload(backend, image)), index, static_cast<double>(index) / 25, 0.04});
}

std::vector<Frame> run_sources(Backend& backend, const Chain& chain, std::span<const SourcePointer> sources) {
    Engine engine(backend, chain);
    std::vector<Frame> frames;
    const auto drain = [&](Wait wait) {
        while (auto frame = engine.pop(wait)) frames.push_back(std::move(*frame));
    };
    for (const SourcePointer& source : sources) {
        engine.push(source);
        drain(engine.is_full() ? Wait::for_device : Wait::no);
    }
    drain(Wait::to_the_end);
    return frames;
}

std::vector<Frame> run_frames(Backend& backend, const Chain& chain, const std::vector<HostImage>& images) {
    std::vector<SourcePointer> sources(images.size());
    for (int64_t i = 0; i < std::ssize(images); ++i) sources[i] = make_source(backend, images[i], i);
    return run_sources(backend, chain, sources);
}

Frame run_chain(Backend& backend, std::string_view chain, const HostImage& image) {
    return run_frames(backend, parse_chain(chain), {image}).at(0);
}

HostImage picture_after(Backend& backend, std::string_view chain, const HostImage& image) {
    return download(backend, run_chain(backend, chain, image).picture(backend));
}

StageSettings scripted_stage(const std::string& id, Needs needs, std::function<void(Step&)> run) {
    struct Scripted : Stage {
        Scripted(Needs needs, std::function<void(Step&)> run) : declared(needs), script(std::move(run)) {}
        Needs needs() const override { return declared; }
        void run(Step& step) override { script(step); }

        Needs declared;
        std::function<void(Step&)> script;
    };
    static std::list<StageType> types;
    types.push_back(
        {{.name = "scripted"}, {}, [needs, run = std::move(run)](std::span<const Value> /*values*/) {
             return std::make_unique<Scripted>(needs, run);
         }});
    StageSettings settings(types.back());
    settings.id = id;
    return settings;
}

Chain after_detector(const std::vector<int64_t>& frames, std::string_view rest) {
    Chain chain = parse_chain(rest);
    chain.insert(chain.begin(), scripted_stage("detector", {.order = true}, [frames](Step& step) {
                     if (std::ranges::count(frames, step.source().index) > 0)
                         step.then([](HostStep& done) { done.add({{20, 10, 20, 30}, 1, "person"}); });
                 }));
    return chain;
}

std::string written_by(const SinkType& type, const std::string& file_name, std::vector<Frame> frames) {
    const Scratch folder;
    const SinkSettings settings{folder / file_name, Content::results};
    const InputInfo input;
    const auto backend = open_cpu_backend(1);
    OutputFiles files(false);
    const Log log;
    const RunInfo run;
    SharedState shared_state;
    const std::stop_token abort_token;
    const Gate gate(input, {}, log);
    const auto sink =
        type.make({settings, input, gate, *backend, files, log, run, shared_state, abort_token});
    for (Frame& frame : frames) sink->write(frame);
    sink->finish({});
    return folder.read(file_name);
}

std::vector<SourcePointer> read_sources(Backend& backend, const InputSettings& input) {
    VideoReader reader(input, backend, {}, {});
    std::vector<SourcePointer> frames;
    while (SourcePointer frame = reader.next()) frames.push_back(std::move(frame));
    return frames;
}

std::vector<SourcePointer> sample_frames(Backend& backend, int64_t count, double start) {
    return read_sources(backend, {.name = assets_folder() / "sample.mp4", .start = start, .frames = count});
}

HostImage sample_luma(Backend& backend, double time) {
    return download(backend, Frame(sample_frames(backend, 1, time).at(0)).luma(backend));
}

std::string error_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace framelane::test
