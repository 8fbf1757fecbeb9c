#include "pipeline/base/cache_folder.hpp"

#include <map>

namespace framelane {

void trim_cache(const std::filesystem::path& folder, const CacheLimits& limits) {
    namespace fs = std::filesystem;
    std::multimap<fs::file_time_type, fs::path, std::greater<>> latest_first;
    std::error_code ignored;
    for (fs::directory_iterator it(folder, ignored); it != fs::directory_iterator(); it.increment(ignored))
        latest_first.emplace(it->last_write_time(ignored), it->path());
    size_t files = 0;
    uintmax_t total = 0;
    for (const auto& [time, file] : latest_first) {
        std::error_code is_gone;
        const uintmax_t bytes = file_size(file, is_gone);
        if (is_gone) continue;
        const bool is_old = limits.age && time + *limits.age < fs::file_time_type::clock::now();
        if (is_old || files == limits.files || total + bytes > limits.bytes) {
            remove(file, ignored);
        } else {
            ++files;
            total += bytes;
        }
    }
}

}  // namespace framelane
