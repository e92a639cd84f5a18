#include "core/study/place.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>

namespace eigenscope::study {

std::string Place::text() const {
    if (!over_ssh) {
        return slurm ? "slurm" : "";
    }
    return fmt::format("{}:{}{}{}", slurm ? "slurm" : "ssh", host, folder.empty() ? "" : ":", folder);
}

Place split_place(const std::string& on) {
    auto parts = split(on, ':');
    Place place{.slurm = parts.front() == "slurm"};
    place.over_ssh = parts.front() == "ssh" || (place.slurm && parts.size() > 1);
    if (place.over_ssh && parts.size() > 1) {
        place.host = parts[1];
        parts.erase(parts.begin(), parts.begin() + 2);
        place.folder = join(parts, ":");
    }
    return place;
}

Place read_place(const std::string& on) {
    auto place = split_place(on);
    if (place.over_ssh) {
        check_host(place.host);
        check_host_folder(place.folder);
    } else if (!place.slurm && !on.empty() && on != "local") {
        throw InputError("{}", unknown_name_message("place", on, {"local", "slurm", "ssh:HOST", "slurm:HOST"}));
    }
    return place;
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
