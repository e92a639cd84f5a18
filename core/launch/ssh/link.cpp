#include "core/launch/ssh/link.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/launch/ssh/jumps.hpp"
#include "core/study/file/destination.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace eigenscope::launch::ssh {
namespace {

/// This fixed command is the only text that the host's shell sees, and csh and fish read it as sh does. It adds
/// ~/.local/bin because a command that ssh starts does not get a login shell's PATH.
constexpr auto host_command = R"(sh -c 'PATH="$HOME/.local/bin:$PATH"; exec eigenscope remote --answer')";

constexpr int ssh_failed = 255;
constexpr int command_not_found = 127;
constexpr int unknown_arguments = 2;

/// Keeps one connection for all requests and copies, since firewalls ban those who log in every few seconds. The
/// user's own ControlPath comes first: its connection may be one that a second factor has opened.
std::vector<std::string> sharing_options(const std::string& settings) {
    if (!setting_in(settings, "controlpath").empty()) {
        return {};
    }
    // A socket's path has at most 107 bytes, so it cannot depend on the home folder's.
    const auto folder = fmt::format("/tmp/eigenscope-ssh-{}", ::geteuid());
    ::mkdir(folder.c_str(), S_IRWXU);
    struct stat status{};
    if (::lstat(folder.c_str(), &status) != 0 || status.st_uid != ::geteuid() ||
        (status.st_mode & (S_IFMT | S_IRWXG | S_IRWXO)) != S_IFDIR) {
        return {};
    }
    return {"-oControlMaster=auto", "-oControlPersist=90", "-oControlPath=" + folder + "/%C"};
}

std::string link_failure_text(const std::string& host, const std::string& errors) {
    auto lines = split(errors, '\n');
    std::ranges::for_each(lines, [](std::string& line) { line = std::string(trimmed(line)); });
    // Drop the lines that name no cause: those of a shared connection as it breaks, and the frame around a warning.
    std::erase_if(lines, [](const std::string& line) {
        return line.find_first_not_of('@') == std::string::npos || line.starts_with("mux_client");
    });
    const auto complaint = lines.empty() ? "the connection broke" : join(lines, " ");
    const auto says = [&](std::string_view words) { return complaint.find(words) != std::string::npos; };
    const auto advice =
        says("Host key verification failed") ? fmt::format(" Check its key with `ssh {}` in a terminal first", host)
        : says("Permission denied") ? " No password is asked for: use a key, in ssh-agent if it has a passphrase, or a "
                                      "ControlMaster connection that is open"
                                    : std::string();
    return fmt::format("cannot reach {}: {}{}", host, complaint, advice);
}

} // namespace

Link::Link(std::string host, bool slurm) : host_(std::move(host)), slurm_(slurm) {
    study::check_host(host_);
    const auto settings = call_tool("ssh", {"-G", "--", host_}, {}, {}).output;
    options_ = sharing_options(settings);
    std::ranges::copy(jump_options(settings, jump_log_.path()), std::back_inserter(options_));
    // A dead link shows within a minute. The configuration's settings for interactive logins are turned off.
    options_.insert(options_.end(), {"-T", "-a", "-x", "-oBatchMode=yes", "-oConnectTimeout=15",
                                     "-oServerAliveInterval=5", "-oServerAliveCountMax=5", "-oClearAllForwardings=yes",
                                     "-oRemoteCommand=none", "-oLogLevel=ERROR"});
}

std::string Link::rsync_option() const {
    std::string option = "--rsh=ssh";
    for (const auto& word : options_) {
        // rsync splits this itself, and reads a doubled quote as one.
        option += fmt::format(" '{}'", join(split(word, '\''), "''"));
    }
    return option;
}

std::string Link::with_jump_errors(const std::string& errors) const {
    const auto said = read_file(jump_log_.path());
    std::filesystem::resize_file(jump_log_.path(), 0);
    return said + errors;
}

void Link::fail(const Failure& failure) const {
    const auto text = fmt::format("on {}: {}", host_, failure.text);
    if (failure.bad_input) {
        throw InputError("{}", text);
    }
    throw std::runtime_error(text);
}

void Link::advise_installing(const std::string& cause) const {
    // A login node has no driver to tell that the jobs need CUDA. The quotes hand the line to sh there, whichever
    // shells the two accounts have.
    throw InputError("{}. In your checkout of Eigenscope, this command installs it there, without root:\n"
                     R"sh(git archive HEAD | ssh {} sh -c \''cd "$(mktemp -d)" && tar x && )sh"
                     R"sh(packaging/dev {}install ~/.local'\')sh",
                     cause, host_, slurm_ ? "--cuda " : "");
}

nlohmann::json Link::exchange(const std::string& kind, const nlohmann::json& request, const Progress& progress) const {
    auto arguments = options_;
    arguments.insert(arguments.end(), {"--", host_, host_command});
    const auto reply =
        call_tool("ssh", std::move(arguments),
                  message_text({{"protocol", protocol}, {"kind", kind}, {"request", request}}), progress.stop);
    if (reply.exit.status == ssh_failed || reply.exit.signal != 0) {
        throw LinkDown(link_failure_text(host_, with_jump_errors(reply.errors)));
    }
    // The shell's start-up files may have printed before it.
    const auto answer = nlohmann::json::parse(last_line(reply.output), nullptr, false);
    if (!answer.contains("protocol")) {
        if (reply.exit.status == command_not_found) {
            advise_installing(fmt::format("{} has no Eigenscope that starts ({})", host_, last_line(reply.errors)));
        }
        if (reply.exit.status == unknown_arguments) {
            advise_installing(fmt::format("the Eigenscope on {} is too old to be driven over SSH", host_));
        }
        fail({"Eigenscope gave no answer: " + reply.complaint()});
    }
    if (answer["protocol"] != protocol) {
        advise_installing(fmt::format("the Eigenscope on {} is of another version than this one", host_));
    }
    for (const auto& note : answer.at("notes")) {
        progress.note(note.get<std::string>());
    }
    if (answer.contains("failure")) {
        fail(answer["failure"].get<Failure>());
    }
    return answer.at("answer");
}

} // namespace eigenscope::launch::ssh
