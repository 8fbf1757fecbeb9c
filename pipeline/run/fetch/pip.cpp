#include "pipeline/run/fetch/pip.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "kernels/error.hpp"
#include "pipeline/base/record_file.hpp"
#include "pipeline/base/spawn.hpp"
#include "pipeline/base/user_folders.hpp"

namespace framelane::fetch {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

double megabytes_in(const fs::path& folder) {
    double bytes = 0;
    std::error_code gone;
    for (fs::recursive_directory_iterator it(folder, gone); it != fs::recursive_directory_iterator();
         it.increment(gone))
        if (const uintmax_t size = it->file_size(gone); !gone) bytes += static_cast<double>(size);
    return 1e-6 * bytes;
}

/// The rest of the last line that has `start`, or empty text. Lines that have `unless` do not count.
std::string last_said(const fs::path& log, std::string_view start, std::string_view unless = "\n") {
    std::ifstream stream(log);
    std::string last;
    for (std::string line; std::getline(stream, line);)
        if (const size_t at = line.find(start); at < line.size() && line.find(unless) == std::string::npos)
            last = line.substr(at + start.size());
    return last;
}

class Installer {
public:
    Installer(fs::path scratch, const FileDescriptor& lock, const Context& context)
        : scratch_(std::move(scratch)), lock_(lock), context_(context) {}

    void unpack(const Words& requirements, const fs::path& folder) const {
        const std::string python = python_with_pip();
        download(python, requirements);
        for (const fs::directory_entry& wheel : fs::directory_iterator(scratch_ / "wheels")) {
            if (!succeeds({python, "-I", "-m", "zipfile", "--extract", wheel.path(), folder}))
                throw Error(last_said(output_, ""));
            remove(wheel.path());
        }
    }

private:
    bool succeeds(Words words) const {
        // The system's temporary folder is often too small. Nothing goes into a Python, so the user's rule
        // against that does not apply.
        words.insert(words.begin(), {"env", "TMPDIR=" + scratch_.string(), "PIP_REQUIRE_VIRTUALENV=0",
                                     "PIP_REQUIRE_VENV=0", "PIP_USER=0"});
        const FileDescriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
        const FileDescriptor output(open(output_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
        if (!output) cannot_write(output_, errno);
        const pid_t child = spawn(std::move(words), {{STDIN_FILENO, nothing.get()},
                                                     {STDOUT_FILENO, output.get()},
                                                     {STDERR_FILENO, output.get()},
                                                     {lock_.get(), lock_.get()}});
        int status = -1;
        while (waitpid(child, &status, WNOHANG) == 0) {
            if (context_.stop.stop_requested()) kill(child, SIGKILL);
            context_.on_progress(fmt::format("ONNX Runtime: {:.0f} MB written", megabytes_in(scratch_)));
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        if (context_.stop.stop_requested()) throw Interrupted();
        return status == 0;
    }

    /// A virtual environment need not have pip, and then another Python serves as well.
    std::string python_with_pip() const {
        std::istringstream folders(environment_variable("PATH").value_or(""));
        for (std::string folder; std::getline(folders, folder, ':');)
            if (const fs::path python = fs::path(folder) / "python3";
                access(python.c_str(), X_OK) == 0 && succeeds({python, "-m", "pip", "--version"}))
                return python;
        if (succeeds({"python3", "-m", "venv", scratch_ / "python"})) return scratch_ / "python/bin/python3";
        throw Error("there is no python3 with pip here; Debian's package is python3-pip");
    }

    /// Only C libraries are taken from the wheels, so the Python that they were built for does not matter.
    void download(const std::string& python, const Words& requirements) const {
        const fs::path details = scratch_ / "details";
        Words words{python,
                    "-m",
                    "pip",
                    "download",
                    "--quiet",
                    "--no-deps",
                    "--no-cache-dir",
                    "--no-input",
                    "--disable-pip-version-check",
                    "--retries=1",
                    "--only-binary=:all:",
                    "--python-version=3.12",
                    "--ignore-requires-python",
                    "--log=" + details.string(),
                    "--dest=" + (scratch_ / "wheels").string()};
        for (const char* platform : {"_2_28", "_2_27", "2014", "2010"})
            words.push_back(fmt::format("--platform=manylinux{}_x86_64", platform));
        words.insert(words.end(), requirements.begin(), requirements.end());
        if (succeeds(words)) return;

        // pip passes over an index that it cannot reach, and then says only that it found no such wheel.
        const std::string verdict = last_said(output_, "");
        const std::string unreached = last_said(details, "Could not fetch URL ", " 404 ");
        if (!unreached.empty() && verdict.find("No matching distribution") != std::string::npos)
            throw Error("pip cannot reach its package index; check the network and the proxy (" +
                        unreached.substr(0, unreached.rfind(" - skipping")) + ")");
        if (!last_said(output_, "urllib3").empty())
            throw Error("the network failed during pip's download (" + verdict + ")");
        throw Error(verdict.empty() ? "pip failed" : verdict);
    }

    fs::path scratch_, output_ = scratch_ / "output";
    const FileDescriptor& lock_;
    const Context& context_;
};

}  // namespace

void unpack_wheels(const Words& requirements, const fs::path& folder, const fs::path& scratch,
                   const FileDescriptor& lock, const Context& context) {
    Installer(scratch, lock, context).unpack(requirements, folder);
}

}  // namespace framelane::fetch
