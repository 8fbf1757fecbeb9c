#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <memory>

#include "kernels/error.hpp"
#include "pipeline/base/draft.hpp"
#include "pipeline/libav/digest.hpp"
#include "pipeline/run/fetch/transfer.hpp"

namespace framelane::fetch {
namespace {

/// Models are small enough for memory, so no run can leave half a file behind.
struct Reception {
    const Download& wanted;
    const Context& context;
    std::string content;

    static size_t take(char* bytes, size_t /*size*/, size_t count, void* self) {
        Reception& reception = *static_cast<Reception*>(self);
        reception.content.append(bytes, count);
        return std::ssize(reception.content) <= reception.wanted.bytes ? count : 0;
    }

    /// Returns non-zero to stop.
    static int report(void* self, curl_off_t /*total*/, curl_off_t done, curl_off_t /*to_send*/,
                      curl_off_t /*sent*/) {
        const Reception& reception = *static_cast<Reception*>(self);
        reception.context.on_progress(fmt::format("{}: {:.1f} of {:.1f} MB", reception.wanted.name,
                                                  1e-6 * static_cast<double>(done),
                                                  1e-6 * static_cast<double>(reception.wanted.bytes)));
        return reception.context.stop.stop_requested() ? 1 : 0;
    }
};

std::string receive(const Download& wanted, const Context& context) {
    constexpr long seconds_to_connect = 10, seconds_of_silence = 30;
    const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
    if (!handle) throw Error("libcurl does not start");
    Reception reception{wanted, context};
    std::array<char, CURL_ERROR_SIZE> reason{};
    curl_easy_setopt(handle.get(), CURLOPT_URL, wanted.url.c_str());
    curl_easy_setopt(handle.get(), CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(handle.get(), CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_CONNECTTIMEOUT, seconds_to_connect);
    curl_easy_setopt(handle.get(), CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle.get(), CURLOPT_LOW_SPEED_TIME, seconds_of_silence);
    curl_easy_setopt(handle.get(), CURLOPT_ERRORBUFFER, reason.data());
    curl_easy_setopt(handle.get(), CURLOPT_WRITEFUNCTION, Reception::take);
    curl_easy_setopt(handle.get(), CURLOPT_WRITEDATA, &reception);
    curl_easy_setopt(handle.get(), CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle.get(), CURLOPT_XFERINFOFUNCTION, Reception::report);
    curl_easy_setopt(handle.get(), CURLOPT_XFERINFODATA, &reception);
    const CURLcode status = curl_easy_perform(handle.get());
    if (context.stop.stop_requested()) throw Interrupted();
    // What is too long ends as a write error, and then fails the check of its hash.
    if (status != CURLE_OK && status != CURLE_WRITE_ERROR)
        throw Error(reason[0] != 0 ? reason.data() : curl_easy_strerror(status));
    return std::move(reception.content);
}

}  // namespace

void download(const Download& wanted, const std::filesystem::path& target, const Context& context) {
    const std::string content = receive(wanted, context);
    if (sha256_of(content) != wanted.sha256)
        throw Error("what came is not the published file, as its SHA-256 differs");
    replace_file(target, content);
}

}  // namespace framelane::fetch
