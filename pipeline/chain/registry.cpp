#include "pipeline/chain/registry.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {

const StageType& find_stage_type(std::string_view name) {
    std::vector<std::string_view> names;
    for (const StageType* type : stage_types()) {
        if (type->name == name) return *type;
        names.push_back(type->name);
    }
    throw UsageError(unknown_name("stage", name, names) + " 'framelane stages' lists them all");
}

}  // namespace framelane
