#pragma once

#include "core/base/process.hpp"

#include <set>

// Running the system's ssh and rsync.
namespace eigenscope::launch {

/// Runs a program of the PATH with `input` as its standard input. Throws InputError if there is no such program.
Reply call_tool(const std::string& name, std::vector<std::string> arguments, std::string_view input,
                const std::stop_token& stop);

/// Into the folder `to`. No shell and no option parser sees either path.
Reply rsync(std::vector<std::string> options, const std::string& from, const std::string& to,
            const std::stop_token& stop, std::string_view input = {});

/// Copies those files, each relative to the folder `from`, and takes a broken transfer up where it ended.
Reply rsync_files(std::vector<std::string> options, const std::set<std::string>& files, const std::string& from,
                  const std::string& to, const std::stop_token& stop);

/// One pass over a live workspace, without its weights. Filters among the options come before its own. Returns why it
/// failed, or an empty text.
std::string pull_workspace(std::vector<std::string> options, const std::string& source,
                           const std::filesystem::path& copy, const std::stop_token& stop);

} // namespace eigenscope::launch
