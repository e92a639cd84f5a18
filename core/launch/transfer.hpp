#pragma once

#include "core/base/process.hpp"

#include <set>

// Running the system's ssh and rsync.
namespace eigenscope::launch {

/// A file without a name, which this user's programs can open while this object lives.
class MemoryFile {
public:
    MemoryFile();
    ~MemoryFile();
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    std::filesystem::path path() const;

private:
    int descriptor_;
};

/// Whether ssh's errors say that a login was refused, by the host or for its key. Only the user may try that again,
/// since it would fail again, and hosts lock an account after a few failures.
bool tells_of_refusal(std::string_view errors);

/// Runs a program of the PATH with `input` as its standard input. Throws InputError if there is no such program.
Reply call_tool(const std::string& name, std::vector<std::string> arguments, std::string_view input,
                const std::stop_token& stop);

/// Copies into the folder `to`. No shell and no option parser sees either path.
Reply rsync(std::vector<std::string> options, const std::string& from, const std::string& to,
            const std::stop_token& stop, std::string_view input = {});

/// Copies those files, each relative to the folder `from`, and takes a broken transfer up where it ended.
Reply rsync_files(std::vector<std::string> options, const std::set<std::string>& files, const std::string& from,
                  const std::string& to, const std::stop_token& stop);

/// Copies a live workspace in one pass, without its weights. Filters in `options` take precedence over the built-in
/// ones. Returns why it failed, or an empty text.
std::string pull_workspace(std::vector<std::string> options, const std::string& source,
                           const std::filesystem::path& copy, const std::stop_token& stop);

} // namespace eigenscope::launch
