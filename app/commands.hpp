// What the command line asked for, and the commands that do it. Each throws `Error` on failure.
#pragma once

#include "app/console.hpp"

#include "pipeline/server/http_server.hpp"
#include "pipeline/settings/arguments.hpp"
#include "pipeline/training/training.hpp"

namespace framelane::app {

struct EvalOptions {
    std::filesystem::path labels, detections, plot;
    std::string only_class;
    double least_visibility = 0;
    bool json = false, mot15 = false, overwrite = false;
};

struct TrainOptions {
    training::Settings settings;
    std::filesystem::path output;
    bool overwrite = false, quiet = false;
};

struct ServeOptions {
    std::filesystem::path site;
    server::ListenSettings listen;
};

struct StagesOptions {
    std::string name;  ///< Empty for all of them.
    bool json = false, markdown = false;
};

enum class OptionsForm : uint8_t { text, json, python };

void process(const RunSpec& spec, Console& console, const std::stop_token& stop);
/// `further` and `arguments` are the command line's, which override those of a site.
void serve(const ServeOptions& options, const Arguments& further, Console& console,
           const std::stop_token& stop);
void view(const RunSpec& spec, const Arguments& arguments, Console& console, const std::stop_token& stop);
void fetch_ahead(const RunSpec& spec, const std::vector<std::string>& names, Console& console,
                 const std::stop_token& stop);
void list_options(OptionsForm form);
void evaluate(const EvalOptions& options, const Log& log);
void train(TrainOptions options, Console& console, const std::stop_token& stop);
void list_stages(const StagesOptions& options);
void list_devices();

}  // namespace framelane::app
