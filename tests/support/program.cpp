#include "tests/support/program.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

#include "pipeline/base/assets.hpp"

namespace framelane::test {

namespace fs = std::filesystem;

Scratch::Scratch() {
    std::string name = fs::temp_directory_path() / "framelane-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
    path_ = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, std::string_view content) const {
    create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
}

std::string Scratch::read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return text.str();
}

std::vector<std::string> Scratch::listing() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(path_))
        names.push_back(entry.path().lexically_relative(path_));
    std::ranges::sort(names);
    return names;
}

Process::Process(const Scratch& folder, const std::string& command) {
    std::string script = fmt::format(
        "cd '{0}' && exec </dev/null >'{1}/out' 2>'{1}/err'; PATH='{2}':$PATH; SAMPLE='{3}'; "
        "export XDG_STATE_HOME='{1}/state'; {4}",
        folder.path().string(), logs_.path().string(),
        fs::read_symlink("/proc/self/exe").parent_path().parent_path().string(),
        (assets_folder() / "sample.mp4").string(), command);
    std::string bash = "bash", flag = "-c";
    char* const arguments[] = {bash.data(), flag.data(), script.data(), nullptr};
    if (posix_spawnp(&id_, "bash", nullptr, nullptr, arguments, environ) != 0)
        throw std::runtime_error("cannot start bash");
}

Process::~Process() {
    signal(SIGKILL);
    if (id_ != 0) waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
    if (id_ != 0) kill(id_, number);
}

Outcome Process::wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), logs_.read("out"), err()};
}

fs::path stand_in(const std::string& library) {
    return fs::read_symlink("/proc/self/exe").parent_path() / "stand_ins" / library;
}

bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds patience) {
    for (const auto deadline = std::chrono::steady_clock::now() + patience;
         std::chrono::steady_clock::now() < deadline;) {
        if (condition()) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

bool ffmpeg_has(const std::string& kind, const std::string& name) {
    return shell(Scratch(), "ffmpeg -v quiet -" + kind + " | grep -E '^ +[A-Z. ]+ (" + name + ") '").status ==
           0;
}

bool ffmpeg_has_protocol(const std::string& name) {
    return shell(Scratch(), "ffmpeg -v quiet -protocols | grep -w " + name).status == 0;
}

void make_with_ffmpeg(const Scratch& folder, const std::string& arguments) {
    const Outcome outcome = shell(folder, "ffmpeg -v error -y " + arguments);
    for (const char* lack : {"Unknown encoder", "No such filter", "Unable to find a suitable output format",
                             "encoder selection failed"})
        if (outcome.err.find(lack) != std::string::npos)
            GTEST_SKIP() << "this ffmpeg cannot make the clip: " << outcome.err;
    ASSERT_EQ(outcome.status, 0) << outcome.err;
}

}  // namespace framelane::test
