#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "kernels/error.hpp"
#include "pipeline/base/file_descriptor.hpp"

namespace framelane {

/// A quota and a limit on a file's size count as that too.
struct DiskFull : Error {
    using Error::Error;
};

/// Throws `Error` or `DiskFull`, with the text of the `errno` value.
[[noreturn]] void cannot_write(const std::string& name, int reason);

/// A file or pipe that takes whole records or fails. Whatever waits for a pipe's reader throws `Interrupted`
/// soon after a stop; see `PipeWait`.
class RecordFile {
public:
    RecordFile(FileDescriptor descriptor, std::string name, std::stop_token stop = {});
    static RecordFile standard_output(std::stop_token stop = {});
    static RecordFile standard_error();
    /// Makes a missing file, and leaves the content of one that exists. Throws `Error`.
    static RecordFile open(const std::filesystem::path& path, std::stop_token stop = {});

    /// Unbuffered, so that a killed run leaves whole records. Throws `Error`, having cut off a partial one.
    void write(std::string_view record);
    /// Some file systems report a full disk only now.
    void close();

    int descriptor() const { return descriptor_.get(); }
    const std::string& name() const { return name_; }

private:
    void await_room();
    void cut_off(size_t bytes) const;

    FileDescriptor descriptor_;
    std::string name_;
    std::stop_token stop_;
    /// An inherited pipe or terminal. Making it non-blocking would affect the programs that share it.
    bool may_block_;
    bool is_abandoned_ = false;
};

}  // namespace framelane
