// Stand-in Video4Linux cameras, for LD_PRELOAD. The folder that STAND_IN_DEV names takes the place of /dev
// for them. Each videoN in it is a camera, and removing the file unplugs it. The file holds settings:
//
//   model=A port=usb-1   what it calls itself
//   format=YUYV          or NV12 or YU12
//   size=640x480         its only size; with step=16, the largest of a range; with listed=0, it lists none
//   row_padding=64       bytes after each row
//   colorspace=3         as V4L2 numbers them
//   y=81 u=90 v=240      the colour of the left half; the right half is black
//   spoilt=1             every frame is marked as faulty
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdarg>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

using Clock = std::chrono::steady_clock;
constexpr uint32_t buffer_count = 4;

/// Its buffers lie in the memory file that stands for the device, so that mapping them is the real thing.
class Camera {
public:
    explicit Camera(std::string file) : file_(std::move(file)) {
        std::ifstream text(file_);
        for (std::string word; text >> word;)
            settings_[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
        largest_width_ = std::stoi(settings_["size"]);
        largest_height_ = std::stoi(settings_["size"].substr(settings_["size"].find('x') + 1));
        set_size(largest_width_, largest_height_);
    }

    /// Returns an errno.
    int answer(int device, uint32_t request, void* argument) {
        is_unplugged |= access(file_.c_str(), F_OK) != 0;
        if (is_unplugged) return ENODEV;
        switch (request) {
            case VIDIOC_QUERYCAP: return describe(*static_cast<v4l2_capability*>(argument));
            case VIDIOC_G_INPUT: return *static_cast<int*>(argument) = 0;
            case VIDIOC_ENUMINPUT: return 0;
            case VIDIOC_ENUM_FMT:
                static_cast<v4l2_fmtdesc*>(argument)->pixelformat = pixels_.pixelformat;
                return static_cast<v4l2_fmtdesc*>(argument)->index == 0 ? 0 : EINVAL;
            case VIDIOC_ENUM_FRAMESIZES: return list_size(*static_cast<v4l2_frmsizeenum*>(argument));
            case VIDIOC_ENUM_FRAMEINTERVALS: return list_rate(*static_cast<v4l2_frmivalenum*>(argument));
            case VIDIOC_S_FMT:
                if (reader >= 0) return EBUSY;
                set_size(static_cast<v4l2_format*>(argument)->fmt.pix.width,
                         static_cast<v4l2_format*>(argument)->fmt.pix.height);
                [[fallthrough]];
            case VIDIOC_G_FMT: static_cast<v4l2_format*>(argument)->fmt.pix = pixels_; return 0;
            case VIDIOC_S_PARM:
                if (number("step") > 0)
                    period_ = static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe;
                [[fallthrough]];
            case VIDIOC_G_PARM:
                static_cast<v4l2_streamparm*>(argument)->parm.capture = {V4L2_CAP_TIMEPERFRAME, 0, period_};
                return 0;
            case VIDIOC_REQBUFS: return make_buffers(device, *static_cast<v4l2_requestbuffers*>(argument));
            case VIDIOC_QUERYBUF:
                static_cast<v4l2_buffer*>(argument)->length = pixels_.sizeimage;
                static_cast<v4l2_buffer*>(argument)->m.offset =
                    offset_of(static_cast<v4l2_buffer*>(argument)->index);
                return 0;
            case VIDIOC_QBUF: queued_.push_back(static_cast<v4l2_buffer*>(argument)->index); return 0;
            case VIDIOC_DQBUF: return give_frame(*static_cast<v4l2_buffer*>(argument));
            case VIDIOC_STREAMON:
            case VIDIOC_STREAMOFF: return 0;
            default: return ENOTTY;
        }
    }

    int reader = -1;
    bool is_unplugged = false;

private:
    uint32_t number(const std::string& name) {
        return std::stoi(settings_[name].empty() ? "0" : settings_[name]);
    }
    uint32_t offset_of(uint32_t buffer) const { return buffer * ((pixels_.sizeimage + 4095) / 4096 * 4096); }
    bool is_packed() const { return pixels_.pixelformat == V4L2_PIX_FMT_YUYV; }

    void set_size(uint32_t width, uint32_t height) {
        const uint32_t step = number("step");
        std::memcpy(&pixels_.pixelformat, settings_["format"].data(), 4);
        pixels_.width = step == 0 ? largest_width_ : std::min(width / step * step, largest_width_);
        pixels_.height = step == 0 ? largest_height_ : std::min(height / step * step, largest_height_);
        pixels_.bytesperline = pixels_.width * (is_packed() ? 2 : 1) + number("row_padding");
        pixels_.sizeimage = pixels_.bytesperline * pixels_.height * (is_packed() ? 2 : 3) / 2;
        pixels_.colorspace = number("colorspace");
        period_ = {1, 30};
    }

    int describe(v4l2_capability& capability) {
        capability = {};
        settings_["model"].copy(reinterpret_cast<char*>(capability.card), 31);
        settings_["port"].copy(reinterpret_cast<char*>(capability.bus_info), 31);
        capability.capabilities = capability.device_caps = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
    }

    int list_size(v4l2_frmsizeenum& size) {
        const uint32_t step = number("step");
        size.type = step == 0 ? V4L2_FRMSIZE_TYPE_DISCRETE : V4L2_FRMSIZE_TYPE_STEPWISE;
        size.stepwise = {step, largest_width_, step, step, largest_height_, step};
        if (step == 0) size.discrete = {largest_width_, largest_height_};
        return size.index == 0 && number("listed") > 0 ? 0 : EINVAL;
    }

    int list_rate(v4l2_frmivalenum& interval) {
        interval.type = number("step") == 0 ? V4L2_FRMIVAL_TYPE_DISCRETE : V4L2_FRMIVAL_TYPE_CONTINUOUS;
        interval.stepwise = {{1, 30}, {1, 1}, {1, 1}};
        return interval.index == 0 ? 0 : EINVAL;
    }

    std::vector<uint8_t> picture() {
        std::vector<uint8_t> bytes(pixels_.sizeimage, 0xff);
        const uint32_t pitch = pixels_.bytesperline, chroma = pitch * pixels_.height;
        const uint32_t left[] = {number("y"), number("u"), number("v")}, black[] = {16, 128, 128};
        for (uint32_t y = 0; y < pixels_.height; ++y)
            for (uint32_t x = 0; x < pixels_.width; ++x) {
                const uint32_t* color = x < pixels_.width / 2 ? left : black;
                uint32_t place = chroma + y / 2 * pitch + x;
                if (is_packed()) place = y * pitch + 2 * x + 1;
                if (pixels_.pixelformat == V4L2_PIX_FMT_YUV420)
                    place = chroma + x % 2 * chroma / 4 + y / 2 * pitch / 2 + x / 2;
                bytes[y * pitch + x * (is_packed() ? 2 : 1)] = color[0];
                bytes[place] = color[1 + x % 2];
            }
        return bytes;
    }

    int make_buffers(int device, v4l2_requestbuffers& request) {
        if (reader >= 0) return EBUSY;
        reader = device;
        queued_.clear();
        request.count = buffer_count;
        const std::vector<uint8_t> bytes = picture();
        for (uint32_t i = 0; i < buffer_count; ++i)
            if (pwrite(device, bytes.data(), bytes.size(), offset_of(i)) < 0) return errno;
        due_ = Clock::now();
        return 0;
    }

    int give_frame(v4l2_buffer& buffer) {
        if (queued_.empty() || Clock::now() < due_) return EAGAIN;
        const int64_t microseconds = due_.time_since_epoch() / std::chrono::microseconds(1);
        due_ += std::chrono::microseconds(int64_t{1'000'000} * period_.numerator / period_.denominator);
        buffer.index = queued_.front();
        queued_.pop_front();
        buffer.bytesused = pixels_.sizeimage;
        buffer.flags = number("spoilt") > 0 ? V4L2_BUF_FLAG_ERROR : 0;
        buffer.timestamp = {microseconds / 1'000'000, microseconds % 1'000'000};
        return 0;
    }

    std::string file_;
    std::map<std::string, std::string> settings_{{"model", "Webcam"}, {"port", "usb-1"}, {"format", "YUYV"},
                                                 {"size", "160x96"},  {"listed", "1"},   {"colorspace", "8"},
                                                 {"y", "81"},         {"u", "90"},       {"v", "240"}};
    uint32_t largest_width_, largest_height_;
    v4l2_pix_format pixels_{};
    v4l2_fract period_{};
    std::deque<uint32_t> queued_;
    Clock::time_point due_;
};

struct Machine {
    std::recursive_mutex mutex;
    std::map<std::string, std::shared_ptr<Camera>> by_file;
    std::map<int, std::shared_ptr<Camera>> by_descriptor;
};

/// Never destroyed, because files are closed until the very end.
Machine& machine() {
    static Machine& only = *new Machine;
    return only;
}

std::string folder() {
    const char* name = std::getenv("STAND_IN_DEV");
    return name == nullptr ? "/dev" : name;
}

bool is_ours(std::string_view path) {
    return path == "/dev" || path.starts_with("/dev/video") || path.starts_with("/dev/v4l");
}

std::string redirected(const char* path) {
    return is_ours(path) ? folder() + (path + 4) : path;
}

int open_at(int parent, const char* path, int flags, va_list rest) {
    const mode_t mode = va_arg(rest, mode_t);
    if (!is_ours(path) || (flags & O_DIRECTORY) != 0)
        return REAL(openat)(parent, redirected(path).c_str(), flags, mode);
    const std::unique_ptr<char, decltype(&std::free)> file(REAL(realpath)(redirected(path).c_str(), nullptr),
                                                           std::free);
    if (!file) return -1;
    const std::lock_guard lock(machine().mutex);
    std::shared_ptr<Camera>& camera = machine().by_file[file.get()];
    if (!camera || camera->is_unplugged) camera = std::make_shared<Camera>(file.get());
    const int device = memfd_create("camera", MFD_CLOEXEC);
    machine().by_descriptor[device] = camera;
    return device;
}

}  // namespace

extern "C" {

int openat(int parent, const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const int descriptor = open_at(parent, path, flags, rest);
    va_end(rest);
    return descriptor;
}
[[gnu::alias("openat")]] int openat64(int parent, const char* path, int flags, ...);

// A fortified library, such as Ubuntu's libstdc++, calls one of these to list a folder.
int checked_openat(int parent, const char* path, int flags) __asm__("__openat_2");
int checked_openat(int parent, const char* path, int flags) {
    return openat(parent, path, flags);
}
[[gnu::alias("__openat_2")]] int checked_openat64(int parent, const char* path,
                                                  int flags) __asm__("__openat64_2");

int open(const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const int descriptor = open_at(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return descriptor;
}
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

int close(int descriptor) {
    {
        const std::lock_guard lock(machine().mutex);
        if (const auto open = machine().by_descriptor.extract(descriptor);
            open && open.mapped()->reader == descriptor)
            open.mapped()->reader = -1;
    }
    return REAL(close)(descriptor);
}

int ioctl(int descriptor, unsigned long request, void* argument) {
    std::unique_lock lock(machine().mutex);
    const auto found = machine().by_descriptor.find(descriptor);
    if (found == machine().by_descriptor.end()) {
        lock.unlock();
        return REAL(ioctl)(descriptor, request, argument);
    }
    errno = found->second->answer(descriptor, request, argument);
    return errno == 0 ? 0 : -1;
}

int stat(const char* path, struct stat* facts) noexcept {
    const int status = fstatat(AT_FDCWD, redirected(path).c_str(), facts, 0);
    if (status == 0 && is_ours(path) && S_ISREG(facts->st_mode)) facts->st_mode = S_IFCHR | 0666;
    return status;
}

// A library that was built for a C library before 2.33, such as conda's libstdc++, calls this instead.
int versioned_stat(int version, const char* path, struct stat* facts) __asm__("__xstat");
int versioned_stat(int /*version*/, const char* path, struct stat* facts) {
    return stat(path, facts);
}

char* realpath(const char* path, char* buffer) noexcept {
    char* resolved = REAL(realpath)(redirected(path).c_str(), buffer);
    if (resolved == nullptr || !is_ours(path)) return resolved;
    const std::string in_dev = "/dev" + std::string(resolved).substr(folder().size());
    std::memcpy(resolved, in_dev.c_str(), in_dev.size() + 1);
    return resolved;
}
}
