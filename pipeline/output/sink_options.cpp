#include "pipeline/output/sink_options.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/value_forms.hpp"

namespace framelane {
namespace {

/// Whoever writes 14 means days, and would lose everything.
double parse_age(const std::string& text) {
    if (parse_number(text))
        throw UsageError(fmt::format("give it a unit, such as {0}d or {0}h", trimmed(text)));
    return parse_duration(text);
}

std::string in_largest_unit(double amount, std::initializer_list<std::pair<const char*, double>> units,
                            const char* smallest) {
    for (const auto& [unit, size] : units)
        if (std::fmod(amount, size) == 0) return fmt::format("{}{}", amount / size, unit);
    return fmt::format("{}{}", amount, smallest);
}

}  // namespace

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

void KeepSettings::declare(Options<KeepSettings>& options) {
    options.begin_group("Evidence", frontend::reader);
    options.add(&KeepSettings::seconds,
                ValueForm<double>{OptionType::text, parse_age,
                                  [](double seconds) {
                                      return in_largest_unit(seconds, {{"d", 86400}, {"h", 3600}, {"m", 60}},
                                                             "s");
                                  }},
                {.name = "keep",
                 .placeholder = "TIME",
                 .help = "Deletes its own segments, clips and snapshots at that age, such as 14d"});
    options.add(&KeepSettings::bytes,
                ValueForm<int64_t>{OptionType::text, parse_byte_size,
                                   [](int64_t bytes) {
                                       return in_largest_unit(
                                           static_cast<double>(bytes),
                                           {{"T", 1e12}, {"G", 1e9}, {"M", 1e6}, {"k", 1e3}}, "B");
                                   }},
                {.name = "keep_size",
                 .placeholder = "SIZE",
                 .help = "Deletes the oldest of them beyond that size, such as 500G"});
}

}  // namespace framelane
