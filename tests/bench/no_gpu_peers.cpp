// Takes the place of gpu_peers.cu where NPP is not installed.
#include "tests/bench/bench.hpp"

namespace framelane::bench {

std::vector<Peer> gpu_peers(Backend& /*backend*/, const std::string& /*operation*/, Size /*size*/,
                            int /*channels*/) {
    return {};
}

}  // namespace framelane::bench
