#include "pipeline/chain/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/error.hpp"
#include "pipeline/base/names.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {

const StageType& find_stage_type(std::string_view name) {
    std::vector<std::string_view> names, meant;
    for (const StageType* type : stage_types()) {
        if (type->name == name) return *type;
        names.push_back(type->name);
        if (!type->synonyms.empty() && Names(type->synonyms).admits(name)) meant.push_back(type->name);
    }
    if (!meant.empty())
        throw UsageError(
            fmt::format("unknown stage '{}'; did you mean '{}'? 'framelane stages' lists them all", name,
                        fmt::join(meant, "' or '")));
    throw UsageError(unknown_name("stage", name, names) + " 'framelane stages' lists them all");
}

}  // namespace framelane
