#include "core/launch/ssh/jumps.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/launch/transfer.hpp"

#include <cctype>

namespace eigenscope::launch::ssh {
namespace {

using Words = std::vector<std::string>;

/// A shared connection throws its proxy's standard error away, and with it the message about a refused login.
Words batch_options(const std::filesystem::path& log) {
    return {"-oBatchMode=yes", "-oConnectTimeout=15", "-oLogLevel=ERROR", "-E" + log.string()};
}

/// Quotes with backslashes, which sh, csh and fish read alike at any depth of nesting.
std::string shell_line(Words words) {
    for (auto& word : words) {
        std::string escaped;
        for (const unsigned char byte : word) {
            const bool is_plain = byte >= 0x80 || std::isalnum(byte) != 0 ||
                                  std::string_view("-_=/.:@%,+").find(static_cast<char>(byte)) != std::string::npos;
            escaped.append(is_plain ? 0 : 1, '\\').push_back(static_cast<char>(byte));
        }
        word = escaped;
    }
    return join(words, " ");
}

/// The arguments for [ssh://][USER@]HOST[:PORT], where HOST may be an IPv6 address in brackets.
Words destination_of(std::string_view hop) {
    hop.remove_prefix(hop.starts_with("ssh://") ? 6 : 0);
    Words words;
    if (const auto at = hop.rfind('@'); at != std::string_view::npos) {
        words = {"-l", std::string(hop.substr(0, at))};
        hop.remove_prefix(at + 1);
    }
    if (const auto colon = hop.rfind(':'); colon != std::string_view::npos && !hop.ends_with(']')) {
        words.insert(words.end(), {"-p", std::string(hop.substr(colon + 1))});
        hop = hop.substr(0, colon);
    }
    words.insert(words.end(), {"--", std::string(hop.starts_with('[') ? hop.substr(1, hop.size() - 2) : hop)});
    return words;
}

Words options_through(Words hops, const std::string& settings, const std::filesystem::path& log, int depth);

/// The command that connects through the last of `hops`, with ssh's tokens for the host behind it.
std::string jump_command(Words hops, const std::filesystem::path& log, int depth) {
    constexpr int most_hops = 8;
    if (depth == most_hops) {
        throw InputError("ssh's configuration leads through more than {} jump hosts, so it may run in a circle; mend "
                         "its ProxyJump",
                         most_hops);
    }
    const auto destination = destination_of(hops.back());
    hops.pop_back();
    Words query{"-G"};
    if (!hops.empty()) {
        query.insert(query.end(), {"-J", join(hops, ",")});
    }
    query.insert(query.end(), destination.begin(), destination.end());
    auto words = batch_options(log);
    for (const auto& option : options_through(hops, call_tool("ssh", query, {}, {}).output, log, depth + 1)) {
        // The option's % tokens are escaped, since the next ssh must be the one to expand them.
        words.push_back(join(split(option, '%'), "%%"));
    }
    words.insert(words.end(), {"-W", "[%h]:%p"});
    words.insert(words.end(), destination.begin(), destination.end());
    return "ssh " + shell_line(words);
}

Words options_through(Words hops, const std::string& settings, const std::filesystem::path& log, int depth) {
    if (const auto jumps = setting_in(settings, "proxyjump"); hops.empty() && !jumps.empty() && jumps != "none") {
        hops = split(jumps, ',');
    }
    if (!hops.empty()) {
        Words options{"-oProxyCommand=" + jump_command(hops, log, depth)};
        // The path of the user's open connection may be a hash of ProxyJump, among other things.
        if (const auto socket = setting_in(settings, "controlpath"); !socket.empty()) {
            options.insert(options.end(), {"-S", socket});
        }
        return options;
    }
    auto command = setting_in(settings, "proxycommand");
    const auto end = command.find(' ');
    if (end == std::string::npos || std::filesystem::path(command.substr(0, end)).filename() != "ssh") {
        return {};
    }
    return {"-oProxyCommand=" + command.insert(end, ' ' + shell_line(batch_options(log)))};
}

} // namespace

std::string setting_in(const std::string& settings, const std::string& key) {
    for (const auto& line : split(settings, '\n')) {
        if (line.starts_with(key + ' ')) {
            return line.substr(key.size() + 1);
        }
    }
    return {};
}

std::vector<std::string> jump_options(const std::string& settings, const std::filesystem::path& log) {
    return options_through({}, settings, log, 0);
}

} // namespace eigenscope::launch::ssh
