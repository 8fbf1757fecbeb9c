#include "pipeline/base/option.hpp"

namespace framelane {

std::string OptionInfo::flag() const {
    std::string text = "--" + std::string(name);
    std::ranges::replace(text, '_', '-');
    return text;
}

}  // namespace framelane
