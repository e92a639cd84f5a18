#include "core/base/audience.hpp"

#include "core/base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <optional>

namespace eigenscope {

namespace fs = std::filesystem;

namespace {

/// The users who have access to a file, besides its owner.
struct Audience {
    bool everyone = true;
    std::optional<gid_t> group;

    void narrow_to(const Audience& other) {
        if (!other.everyone) {
            group = everyone || group == other.group ? other.group : std::nullopt;
            everyone = false;
        }
    }
};

/// Returns who may read the file, or pass through the folder.
Audience audience_of(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        return {};
    }
    const bool is_folder = S_ISDIR(status.st_mode);
    const bool group_may = (status.st_mode & (is_folder ? S_IXGRP : S_IRGRP)) != 0;
    if (group_may && (status.st_mode & (is_folder ? S_IXOTH : S_IROTH)) != 0) {
        return {};
    }
    // With an access control list, the group bits are its mask, and may differ from the group's permissions.
    const bool has_list = ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
    return {false, group_may && !has_list ? std::optional(status.st_gid) : std::nullopt};
}

/// The audience of each folder that restricts access. The empty path stands for the source files themselves.
using Barriers = std::map<fs::path, Audience>;

Barriers barriers_before(const fs::path& path) {
    Barriers barriers{{"", audience_of(path)}};
    std::error_code no_file;
    for (auto folder = fs::canonical(path, no_file); folder.has_relative_path();) {
        folder = folder.parent_path();
        barriers[folder] = audience_of(folder);
    }
    std::erase_if(barriers, [](const auto& barrier) { return barrier.second.everyone; });
    return barriers;
}

class Sources {
public:
    static Sources& of_process() {
        static Sources sources;
        return sources;
    }

    void add(const Barriers& barriers) {
        const std::scoped_lock lock(mutex_);
        for (const auto& [folder, audience] : barriers) {
            barriers_[folder].narrow_to(audience);
        }
    }

    Audience audience_at(const fs::path& copy) const {
        const std::scoped_lock lock(mutex_);
        std::error_code unknown;
        const auto place = barriers_.empty() ? "" : fs::weakly_canonical(fs::absolute(copy), unknown).string();
        Audience audience;
        for (const auto& [folder, own] : barriers_) {
            if (folder.empty() || !place.starts_with((folder / "").string())) {
                audience.narrow_to(own);
            }
        }
        return audience;
    }

private:
    mutable std::mutex mutex_;
    Barriers barriers_;
};

bool restrict_to(const fs::path& path, const Audience& audience) {
    struct stat status{};
    if (audience.everyone || ::stat(path.c_str(), &status) != 0) {
        return false;
    }
    const mode_t barred = S_IRWXO | (audience.group == status.st_gid ? 0 : S_IRWXG);
    // This fails on another user's file, and on a file system without modes.
    return (status.st_mode & barred) != 0 && ::chmod(path.c_str(), status.st_mode & ALLPERMS & ~barred) == 0;
}

} // namespace

void add_source(const fs::path& path) {
    Sources::of_process().add(barriers_before(path));
}

void add_private_source() {
    Sources::of_process().add({{"", {.everyone = false}}});
}

bool is_public(const fs::path& path) {
    return barriers_before(path).empty();
}

bool restrict_to_audience(const fs::path& path) {
    return restrict_to(path, Sources::of_process().audience_at(path));
}

void restrict_standard_output() {
    if (std::error_code closed; fs::is_regular_file("/proc/self/fd/1", closed)) {
        restrict_to_audience("/proc/self/fd/1");
    }
}

void create_for_audience(const fs::path& aside, const fs::path& path) {
    auto audience = Sources::of_process().audience_at(aside);
    audience.narrow_to(audience_of(path));
    if (audience.everyone) {
        return;
    }
    const int descriptor = ::open(aside.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, audience.group ? 0660 : 0600);
    if (descriptor < 0) {
        throw_system_error("write", path);
    }
    ::close(descriptor);
    // The group that the folder gives its files is known only once the file exists.
    restrict_to(aside, audience);
}

void write_public_file(const fs::path& path, std::string_view content) {
    replace_file(path, [&](const fs::path& aside) {
        fs::remove(aside);
        FileHandle(aside, O_WRONLY | O_CREAT).write(content);
    });
}

} // namespace eigenscope
