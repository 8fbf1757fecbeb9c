// ONNX Runtime comes from its makers' wheels, through pip, which knows the user's index and proxy. Only the C
// library in them is used, so the Python that they were built for does not matter.
#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "kernels/error.hpp"
#include "pipeline/base/spawn.hpp"
#include "pipeline/detection/neural/store.hpp"
#include "pipeline/run/fetch/transfer.hpp"

namespace framelane::fetch {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct RuntimeBuild {
    std::string_view description;
    Words wheels;
};

RuntimeBuild runtime_build(int cuda_version) {
    if (cuda_version == 13)
        return {"for CUDA 13, with NVIDIA's libraries under NVIDIA's licence (1.7 GB on the disk)",
                {"onnxruntime-gpu==1.32.0", "nvidia-cuda-runtime==13.0.*", "nvidia-cuda-nvrtc==13.0.*",
                 "nvidia-cublas==13.1.*", "nvidia-curand==10.4.0.*", "nvidia-cudnn-cu13==9.19.*"}};
    // Later releases are built only for CUDA 13.
    if (cuda_version == 12)
        return {
            "for CUDA 12, with NVIDIA's libraries under NVIDIA's licence (3 GB on the disk)",
            {"onnxruntime-gpu==1.26.0", "nvidia-cuda-runtime-cu12==12.8.*", "nvidia-cuda-nvrtc-cu12==12.8.*",
             "nvidia-nvjitlink-cu12==12.8.*", "nvidia-cublas-cu12==12.8.*", "nvidia-curand-cu12==10.3.9.*",
             "nvidia-cufft-cu12==11.3.3.*", "nvidia-cudnn-cu12==9.10.*"}};
    return {"for the CPU (about 25 MB)", {"onnxruntime==1.32.0"}};
}

Words pip_command(const RuntimeBuild& build, const fs::path& folder) {
    Words words{"python3",
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-deps",
                "--no-compile",
                "--no-cache-dir",
                "--no-input",
                "--disable-pip-version-check",
                "--retries=1",
                "--only-binary=:all:",
                "--python-version=3.12",
                "--target=" + folder.string()};
    for (const char* platform : {"_2_28", "_2_27", "2014", "2010"})
        words.push_back(fmt::format("--platform=manylinux{}_x86_64", platform));
    words.insert(words.end(), build.wheels.begin(), build.wheels.end());
    return words;
}

/// The child keeps the lock, so that a run that is killed does not leave its pip and another in one folder.
pid_t start_pip(Words words, const fs::path& log_file, const FileDescriptor& lock) {
    const FileDescriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    const FileDescriptor log(open(log_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!log)
        throw Error("cannot write " + log_file.string() + ": " + std::generic_category().message(errno));
    return spawn(std::move(words), {{STDIN_FILENO, nothing.get()},
                                    {STDOUT_FILENO, log.get()},
                                    {STDERR_FILENO, log.get()},
                                    {lock.get(), lock.get()}});
}

double megabytes_in(const fs::path& folder) {
    double bytes = 0;
    std::error_code gone;
    for (fs::recursive_directory_iterator it(folder, gone); it != fs::recursive_directory_iterator();
         it.increment(gone))
        if (const uintmax_t size = it->file_size(gone); !gone) bytes += static_cast<double>(size);
    return 1e-6 * bytes;
}

std::string last_line_of(const fs::path& file) {
    std::ifstream stream(file);
    std::string last = "pip failed";
    for (std::string line; std::getline(stream, line);)
        if (!line.empty()) last = line;
    return last;
}

void run_pip(const RuntimeBuild& build, const fs::path& draft, const FileDescriptor& lock,
             const Context& context) {
    Words words = pip_command(build, draft / "whole");
    // The system's temporary folder is often too small.
    words.insert(words.begin(), {"env", "TMPDIR=" + draft.string()});
    const pid_t pip = start_pip(words, draft / "log", lock);
    int status = -1;
    while (waitpid(pip, &status, WNOHANG) == 0) {
        if (context.stop.stop_requested()) kill(pip, SIGKILL);
        context.on_progress(fmt::format("ONNX Runtime: {:.0f} MB written", megabytes_in(draft)));
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    if (context.stop.stop_requested()) throw Interrupted();
    if (status != 0) throw Error(last_line_of(draft / "log"));
}

}  // namespace

void install_runtime(int cuda_version, const Context& context) {
    const RuntimeBuild build = runtime_build(cuda_version);
    const fs::path folder = neural::runtime_folder(cuda_version);
    const fs::path draft = folder.parent_path() / ".draft";
    const auto refuse = [&](std::string_view reason) {
        throw Error(
            fmt::format("cannot get ONNX Runtime: {}. Unzip the wheels {} into {}, or name its library in "
                        "FRAMELANE_ONNXRUNTIME",
                        reason, fmt::join(build.wheels, " "), folder.string()));
    };
    if (context.is_offline) refuse("--offline forbids it");

    const FileDescriptor lock = lock_folder(folder.parent_path(), context);
    if (neural::installed_runtime(cuda_version)) return;
    context.log.note(fmt::format("downloading ONNX Runtime {} into {}", build.description, folder.string()));
    std::error_code ignored;
    try {
        remove_all(draft);
        create_directory(draft);
        run_pip(build, draft, lock, context);
        syncfs(lock.get());  // After a power cut, the folder must not look whole unless it is.
        remove_all(folder);
        rename(draft / "whole", folder);
    } catch (const std::exception& error) {
        remove_all(draft, ignored);
        if (context.stop.stop_requested()) throw Interrupted();
        refuse(error.what());
    }
    remove_all(draft, ignored);
}

}  // namespace framelane::fetch
