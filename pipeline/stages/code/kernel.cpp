// The one stage whose parameters are not known ahead. Each version of a kernel's code gets a type of its own.
#include "pipeline/stages/code/kernel.hpp"

#include <map>
#include <mutex>

#include "pipeline/code/program.hpp"

namespace framelane::stages {
namespace {

constexpr StageInfo kernel_info{
    .name = "kernel",
    .group = "Your own",
    .help = "Runs a C++ function of yours on each pixel. Its file declares the further parameters.",
    .reports = "`sum`, `mean`, `min` and `max` of the file's `measure`, if it has one",
    .synonyms = "code custom shader cuda geq vignette chroma key trails"};

template <class T>
CodeArguments::Plane plane_of(ImageView<T> image) {
    return {image.data, image.size.width, image.size.height, static_cast<int>(image.pitch / 4)};
}

class UserKernel final : public Stage {
public:
    UserKernel(code::Program& program, std::span<const Value> values) : program_(program) {
        for (size_t i = 1; i < values.size(); ++i)
            values_.push_back(static_cast<float>(std::get<double>(values[i])));
    }

    Needs needs() const override {
        // Its own output may matter for ever, but what fades has mostly faded by then.
        constexpr int fading_frames = 48;
        const code::Declarations& declared = program_.declarations();
        return {.order = declared.reads_previous || declared.reads_time,
                .pictures_behind = declared.reads_previous ? fading_frames : 0};
    }

    void load(Backend& backend) override { entry_ = program_.entry_for(backend); }

    void run(Step& step) override {
        const code::Declarations& declared = program_.declarations();
        Backend& backend = step.backend();
        const Picture input = to_rgba(backend, step.picture());
        const Picture source = declared.reads_source ? to_rgba(backend, step.original()) : input;
        const Picture* last = declared.reads_previous ? step.state<Picture>() : nullptr;
        const Picture output = declared.has_pixel ? backend.image_like(input) : input;
        const Image<float> measures =
            declared.has_measure ? backend.image<float>(input.size) : Image<float>{};

        CodeArguments arguments{
            .input = plane_of(input),
            .source = plane_of(source),
            .previous = plane_of(last != nullptr && last->size == input.size ? *last : input),
            .output = plane_of(output),
            .measures = plane_of(measures),
            .time = static_cast<float>(step.source().time)};
        std::ranges::copy(values_, std::begin(arguments.values));
        backend.run_code(entry_, arguments);

        if (declared.reads_previous) step.set_state(output);
        if (declared.has_pixel) step.replace(output);
        if (!declared.has_measure) return;
        const auto summary = backend.array<ValueSummary>(1, Memory::host);
        backend.summarize(measures, summary.data());
        step.then([summary, area = input.size.area()](HostStep& done) {
            done.report("sum", summary[0].sum);
            done.report("mean", summary[0].sum / static_cast<double>(area));
            done.report("min", double{summary[0].min});
            done.report("max", double{summary[0].max});
        });
    }

private:
    code::Program& program_;
    std::vector<float> values_;
    void* entry_ = nullptr;
};

const StageType& type_for_kernel(const std::string& name_or_path);

StageType bare_kernel_type() {
    const Param file{.name = "file",
                     .help = "One of the examples, or your own code.",
                     .choices = {code::examples.begin(), code::examples.end()},
                     .kind = ParamKind::file,
                     .default_value = std::string(code::examples.front())};
    return {kernel_info, {file}, nullptr, type_for_kernel};
}

struct KernelVersion {
    KernelVersion(const std::string& text, const std::string& file_name) : program(text, file_name) {
        type.reads_source = program.declarations().reads_source;
        for (const code::DeclaredParam& param : program.declarations().params)
            type.params.push_back({.name = param.name,
                                   .help = param.help,
                                   .limits = {param.least, param.most},
                                   .slider = {param.least, param.most},
                                   .default_value = param.initial});
        type.make = [this](std::span<const Value> values) {
            return std::make_unique<UserKernel>(program, values);
        };
    }

    code::Program program;
    StageType type = bare_kernel_type();
};

/// Versions stay for good, as settings and histories point to them. Each takes a few kilobytes.
const StageType& type_for_kernel(const std::string& name_or_path) {
    static std::mutex mutex;
    static std::map<std::pair<std::string, std::string>, KernelVersion> versions;
    const std::string file = code::kernel_file(name_or_path), text = code::read_kernel(file);
    const std::lock_guard lock(mutex);
    return versions.try_emplace({file, text}, text, file).first->second.type;
}

}  // namespace

template <>
const StageType& type_of<Kernel>() {
    static const StageType type = bare_kernel_type();
    return type;
}

}  // namespace framelane::stages
