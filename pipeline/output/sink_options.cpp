#include "pipeline/output/sink_options.hpp"

#include "pipeline/base/value_forms.hpp"

namespace framelane {

void NetworkSettings::declare(Options<NetworkSettings>& options) {
    options.begin_group("Output", frontend::view | frontend::reader | frontend::writer);
    options.add(&NetworkSettings::ca_file, forms::file(),
                {.name = "ca_file",
                 .placeholder = "FILE.pem",
                 .help = "The authority to trust for an output's certificate"});
}

void PeriodSettings::declare(Options<PeriodSettings>& options) {
    options.begin_group("Lines and zones", frontend::reader | frontend::writer);
    options.add(&PeriodSettings::every, forms::duration(),
                {.name = "every",
                 .placeholder = "TIME",
                 .help = "The length of a period, such as 1m or 1h (default: 15m for totals)",
                 .needs = {"totals", "report"},
                 .shapes_output = true});
}

}  // namespace framelane
