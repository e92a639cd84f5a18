#pragma once

#include "core/base/progress.hpp"
#include "core/launch/ssh/messages.hpp"
#include "core/launch/transfer.hpp"

namespace eigenscope::launch::ssh {

/// The host was not reached, or the connection broke. Trying again may work, unless `tells_of_refusal` is true of the
/// message.
class LinkDown : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A host, as the system's ssh reaches it with the user's own configuration. It never asks for a password, not even for
/// a jump host, and leaves the checking of host keys as it is.
class Link {
public:
    /// `slurm` only chooses the advice on installing. Throws InputError for a name that is no plain host name.
    explicit Link(std::string host, bool slurm = false);

    const std::string& host() const { return host_; }

    /// The host's notes go to `progress`, and its errors are thrown here. Throws LinkDown too.
    template <typename Request>
    Request::Response ask(const Request& request, const Progress& progress) const {
        return exchange(Request::kind, request, progress).template get<typename Request::Response>();
    }

    /// Returns the option that makes rsync connect in the same way.
    std::string rsync_option() const;

    /// Returns the errors of ssh or rsync, preceded by what jump hosts have logged since the last call.
    std::string with_jump_errors(const std::string& errors) const;

    [[noreturn]] void fail(const Failure& failure) const;
    /// Throws InputError with the cause, and the command that installs Eigenscope there.
    [[noreturn]] void advise_installing(const std::string& cause) const;

private:
    nlohmann::json exchange(const std::string& kind, const nlohmann::json& request, const Progress& progress) const;

    std::string host_;
    bool slurm_;
    MemoryFile jump_log_;
    std::vector<std::string> options_;
};

} // namespace eigenscope::launch::ssh
