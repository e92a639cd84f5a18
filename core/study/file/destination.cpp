#include "core/study/file/destination.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>

namespace eigenscope::study {

std::string Destination::text() const {
    if (!over_ssh) {
        return slurm ? "slurm" : "";
    }
    return fmt::format("{}:{}{}{}", slurm ? "slurm" : "ssh", host, folder.empty() ? "" : ":", folder);
}

Destination split_destination(const std::string& on) {
    auto parts = split(on, ':');
    Destination destination{.slurm = parts.front() == "slurm"};
    destination.over_ssh = parts.front() == "ssh" || (destination.slurm && parts.size() > 1);
    if (destination.over_ssh && parts.size() > 1) {
        destination.host = parts[1];
        parts.erase(parts.begin(), parts.begin() + 2);
        destination.folder = join(parts, ":");
    }
    return destination;
}

Destination read_destination(const std::string& on) {
    auto destination = split_destination(on);
    if (destination.over_ssh) {
        check_host(destination.host);
        check_host_folder(destination.folder);
    } else if (!destination.slurm && !on.empty() && on != "local") {
        throw InputError("{}", unknown_name_message("place", on, {"local", "slurm", "ssh:HOST", "slurm:HOST"}));
    }
    return destination;
}

void check_host(const std::string& host) {
    if (host.empty()) {
        throw InputError("the host is missing; give the name that `ssh HOST` takes");
    }
    const auto is_plain = [](const std::string& name) {
        return !name.empty() && name.front() != '-' &&
               ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._+-") == std::string::npos;
    };
    if (!std::ranges::all_of(split(host, '@'), is_plain)) {
        throw InputError("'{}' is no host name; write HOST or USER@HOST in letters, digits and . _ + -, with no "
                         "leading dash. A port or an IPv6 address goes under an alias in ~/.ssh/config",
                         host);
    }
}

void check_host_folder(const std::string& folder) {
    if (parse_integer(folder)) {
        throw InputError("'{0}' after the host would be a folder, and looks like a port; a port goes into "
                         "~/.ssh/config, and such a folder is written ./{0}",
                         folder);
    }
    if (folder.find_first_of(std::string_view("*?[\\\0", 5)) != std::string::npos) {
        throw InputError(R"(the folder '{}' has one of * ? [ \, which rsync takes for a pattern; choose another)",
                         folder);
    }
}

} // namespace eigenscope::study
