// For builds without the viewer.
#include "app/commands.hpp"
#include "kernels/error.hpp"

namespace framelane::app {

void view(const RunSpec& /*spec*/, const Arguments& /*arguments*/, Console& /*console*/,
          const std::stop_token& /*stop*/) {
    throw Error("this build has no viewer; 'framelane process' runs without one");
}

}  // namespace framelane::app
