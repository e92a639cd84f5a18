// Preloaded into the real programs, this numbers their changes to a workspace and makes the chosen one go wrong.
// tests/faults/faults.hpp describes the variables that it reads.

#include "tests/faults/injector.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

std::string_view setting(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string path_of(int descriptor) {
    std::array<char, 4096> path{};
    const auto link = "/proc/self/fd/" + std::to_string(descriptor);
    return ::readlink(link.c_str(), path.data(), path.size() - 1) > 0 ? path.data() : "";
}

/// Returns the change's number among the matching changes of all processes, from 1. Returns 0 if it does not match or
/// the fault was lifted.
long number_change(std::string_view call, std::string_view path) {
    const auto folder = setting("FAULT_FOLDER");
    if (folder.empty() || !path.starts_with(folder)) {
        return 0;
    }
    auto line = std::string(program_invocation_short_name) + ": " + std::string(call) + ' ' +
                std::string(path.substr(folder.size()));
    if (!eigenscope::test::change_matches(line, setting("FAULT_PROGRAM"), setting("FAULT_FILE"))) {
        return 0;
    }
    const int log = ::open(std::string(setting("FAULT_LOG")).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log < 0) {
        return 0;
    }
    line.resize(eigenscope::test::change_line_bytes, ' ');
    line.back() = '\n';
    ::syscall(SYS_write, log, line.data(), line.size());
    const auto number = ::lseek(log, 0, SEEK_CUR) / static_cast<long>(line.size());
    ::close(log);
    return number;
}

/// `make_half` does part of the change, for a kill to land in the middle of it. Returns false if the change must fail.
template <typename Half>
bool may_proceed(std::string_view call, const std::string& path, const Half& make_half) {
    const int earlier_errno = errno;
    const long number = number_change(call, path);
    errno = earlier_errno;
    const long chosen = std::strtol(std::string(setting("FAULT_AT")).c_str(), nullptr, 10);
    const auto effect = setting("FAULT_EFFECT");
    if (number == 0 || number < chosen) {
        return true;
    }
    if (effect == "slow") {
        ::usleep(100'000);
    } else if (effect == "fill" ? call == "write" : (effect == "fail" && number == chosen)) {
        errno = ENOSPC;
        return false;
    } else if (effect.starts_with("kill") && number == chosen) {
        make_half();
        ::kill(effect == "kill-group" ? 0 : ::getpid(), SIGKILL);
    }
    return true;
}

/// The definition that this library hides.
template <typename Function>
Function* hidden(Function* /*own*/, const char* name) {
    return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones.
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t count) {
    static const auto real = hidden(write, "write");
    const auto half = [&] { real(descriptor, bytes, count / 2); };
    return may_proceed("write", path_of(descriptor), half) ? real(descriptor, bytes, count) : -1;
}

ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t offset) {
    static const auto real = hidden(pwrite, "pwrite");
    const auto half = [&] { real(descriptor, bytes, count / 2, offset); };
    return may_proceed("write", path_of(descriptor), half) ? real(descriptor, bytes, count, offset) : -1;
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t count, off64_t offset) {
    return pwrite(descriptor, bytes, count, offset);
}

int fsync(int descriptor) {
    static const auto real = hidden(fsync, "fsync");
    return may_proceed("sync", path_of(descriptor), [] {}) ? real(descriptor) : -1;
}

int rename(const char* from, const char* to) noexcept {
    static const auto real = hidden(rename, "rename");
    return may_proceed("rename", to, [&] { real(from, to); }) ? real(from, to) : -1;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
