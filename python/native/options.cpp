#include "pipeline/settings/job_file.hpp"
#include "python/native/bindings.hpp"

namespace framelane::python {

RunSpec spec_of(const Keywords& keywords) {
    const auto& outputs = Options<OutputSpec>::declared();
    Arguments arguments;
    for (const auto& [name, bytes] : keywords) {
        Argument& argument = arguments.emplace_back(
            Argument{&find_run_option(name), std::string(bytes.c_str(), bytes.size())});
        // Some files are made late, when the program may have changed its folder.
        if (argument.option->rebase != nullptr && std::ranges::count(outputs, name, &OptionInfo::name) > 0)
            argument.text = argument.option->rebase(argument.text, std::filesystem::current_path());
    }
    RunSpec spec = make_spec(arguments);
    // Unlike the command, a program that names no chain wants the frames as they are.
    spec.chain.starts_empty = true;
    return spec;
}

void bind_options(nb::module_& module) {
    module.def("keywords_of", [](const std::string& name) {
        const unsigned frontend = std::map<std::string, unsigned>{
            {"Reader", frontend::reader},
            {"Chain", frontend::chain},
            {"Writer",
             frontend::writer}}.at(name);
        nb::dict kinds;
        for (const RunOption& option : run_options())
            if (option.is_for(frontend))
                kinds[text_of(option.name)] = option.type == OptionType::flag ? "flag"
                                              : option.choices.empty()        ? "value"
                                                                              : "choice";
        return kinds;
    });
    module.def("job_text", [](const Keywords& keywords) {
        return text_of(job_text(spec_of(keywords), Secrets::masked));
    });
}

}  // namespace framelane::python
