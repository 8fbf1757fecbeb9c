// A stand-in for libcuda.so.1, with just enough for FFmpeg's pools of GPU frames. Its "device" memory is the
// host's, so the CPU backend can fill it.
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the driver sets the names.
extern "C" {

int cuDeviceGetAttribute(int* value, int /*attribute*/, int /*device*/) {
    *value = 512;  // Only the alignment of textures is asked for.
    return 0;
}
int cuMemAlloc_v2(void** address, size_t bytes) {
    *address = std::malloc(bytes);
    return 0;
}
int cuMemFree_v2(void* address) {
    std::free(address);
    return 0;
}
int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) {
    std::memcpy(to, from, bytes);
    return 0;
}
int cuCtxPushCurrent_v2(void* /*context*/) {
    return 0;
}
int cuCtxPopCurrent_v2(void** /*context*/) {
    return 0;
}

/// FFmpeg insists that many more exist. The build makes them other names for this one.
int cuDoNothing() {
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
