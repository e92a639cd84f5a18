#include "core/launch/transfer.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace eigenscope::launch {
namespace {

/// rsync's status for files that were replaced or removed while it worked, as they are in a live workspace.
constexpr int files_vanished = 24;

} // namespace

MemoryFile::MemoryFile() : descriptor_(::memfd_create("eigenscope", MFD_CLOEXEC)) {
    if (descriptor_ < 0) {
        throw_system_error("make", "a file in memory");
    }
}

MemoryFile::~MemoryFile() {
    ::close(descriptor_);
}

std::filesystem::path MemoryFile::path() const {
    return fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_);
}

bool tells_of_refusal(std::string_view errors) {
    // rsync's own "Permission denied (13)" is about a file.
    const auto refusals = {"Permission denied (publickey",
                           "Permission denied (password",
                           "Permission denied (keyboard",
                           "Permission denied (gssapi",
                           "Permission denied (hostbased",
                           "Permission denied ()",
                           "Permission denied, please",
                           "Too many authentication failures",
                           "Authentication failed",
                           "Host key verification failed",
                           "account has expired",
                           "password has expired",
                           "Access denied",
                           "administratively prohibited"};
    return std::ranges::any_of(refusals,
                               [&](const char* words) { return errors.find(words) != std::string_view::npos; });
}

Reply call_tool(const std::string& name, std::vector<std::string> arguments, std::string_view input,
                const std::stop_token& stop) {
    const auto program = find_program(name);
    if (!program) {
        throw InputError("there is no {} on the PATH; install it", name);
    }
    const MemoryFile file;
    FileHandle(file.path(), O_WRONLY).write(input);
    return capture({.program = *program, .arguments = std::move(arguments), .input = file.path()}, stop);
}

Reply rsync(std::vector<std::string> options, const std::string& from, const std::string& to,
            const std::stop_token& stop, std::string_view input) {
    // -s keeps the path from the remote shell.
    options.insert(options.end(), {"-s", "--timeout=120", "--", from, to + '/'});
    return call_tool("rsync", std::move(options), input, stop);
}

Reply rsync_files(std::vector<std::string> options, const std::set<std::string>& files, const std::string& from,
                  const std::string& to, const std::stop_token& stop) {
    std::string list;
    for (const auto& file : files) {
        // In such a list, a name that starts with # or ; is a comment.
        list += "./" + file + '\0';
    }
    options.insert(options.end(), {"--files-from=-", "--from0", "--copy-links", "--times", "--modify-window=-1",
                                   "--partial-dir=.rsync.partial", "--chmod=Du+rwx,Fu+rw"});
    return rsync(std::move(options), from + '/', to, stop, list);
}

std::string pull_workspace(std::vector<std::string> options, const std::string& source,
                           const std::filesystem::path& copy, const std::stop_token& stop) {
    // There is no --delete, because once a cluster has purged its scratch space, the copy is all that is left.
    options.insert(options.end(),
                   {"--recursive", "--times", "--copy-dirlinks", "--delay-updates",
                    // run.json can change twice in a second and keep its size.
                    "--modify-window=-1", "--exclude=checkpoint.h5", "--exclude=/cache/", "--exclude=lock",
                    "--exclude=*.partial", "--exclude=/mirror.json", "--exclude=/figures/", "--include=/slurm/logs/",
                    "--exclude=/slurm/*", "--exclude=/ssh/"});
    const auto reply = rsync(std::move(options), source + '/', copy, stop);
    return reply.succeeded() || reply.exit.status == files_vanished ? "" : reply.complaint();
}

} // namespace eigenscope::launch
