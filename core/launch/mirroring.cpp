#include "core/launch/mirroring.hpp"

#include "core/base/error.hpp"
#include "core/base/process.hpp"
#include "core/store/workspace.hpp"

#include <algorithm>

namespace eigenscope::launch {

namespace fs = std::filesystem;

namespace {

/// rsync's status for files that were replaced or removed while it worked, as they are in a live workspace.
constexpr int files_vanished = 24;

/// By rsync's own rule.
bool is_remote(const std::string& source) {
    return source.find(':') < source.find('/');
}

bool lies_within(const fs::path& inner, const fs::path& outer) {
    const auto relative = inner.lexically_relative(outer);
    return !relative.empty() && *relative.begin() != "..";
}

/// One spelling for each place, so that a copy knows its source again from any folder.
std::string normal_source(std::string source, const fs::path& folder) {
    if (source.empty() || source.ends_with(':')) {
        throw InputError("'{}' names no workspace; write HOST:PATH", source);
    }
    if (is_remote(source)) {
        // No shell expands the path, but a relative one starts at the home folder anyway.
        const auto path = source.find(':') + 1;
        source.erase(path, source.substr(path).starts_with("~/") ? 2 : 0);
    } else {
        source = fs::weakly_canonical(fs::absolute(source));
        if (lies_within(source, folder) || lies_within(folder, source)) {
            throw InputError("{} and {} lie one inside the other; choose another folder", source, folder.string());
        }
    }
    source.erase(std::max<std::size_t>(source.find_last_not_of('/') + 1, 1));
    return source;
}

Reply rsync(std::vector<std::string> options, const std::string& from, const fs::path& to,
            const std::stop_token& stop) {
    const auto program = find_program("rsync");
    if (!program) {
        throw InputError("there is no rsync on the PATH; install it");
    }
    // -s keeps the path from the remote shell.
    options.insert(options.end(), {"-s", "--timeout=120", "--", from, to.string() + '/'});
    return capture({.program = *program, .arguments = std::move(options)}, stop);
}

store::Mirror begin_mirror(const std::string& source, const fs::path& folder, const std::stop_token& stop) {
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
        throw InputError(
            "{} is neither empty nor a copy, and copying could overwrite what is in it; choose another folder",
            folder.string());
    }
    // The mark alone first, so that a wrong path does not copy a whole home folder.
    fs::create_directories(folder.parent_path());
    if (const auto reply = rsync({}, source + "/workspace.json", folder, stop); !reply.succeeded()) {
        throw InputError("cannot read a workspace at {}: {}", source, reply.complaint());
    }
    store::Mirror mirror{.source = source};
    store::write_mirror(folder, mirror);
    return mirror;
}

} // namespace

store::Mirror update_mirror(const std::string& source, const fs::path& folder, const std::stop_token& stop) {
    const auto copy = fs::weakly_canonical(fs::absolute(folder));
    const auto origin = normal_source(source, copy);
    const auto known = store::read_mirror(copy);
    if (known && known->source != origin) {
        throw InputError("{} is a copy of {}, not of {}; choose another folder", copy.string(), known->source, origin);
    }
    auto mirror = known ? *known : begin_mirror(origin, copy, stop);

    const auto began = std::chrono::system_clock::now();
    // A source that was emptied must not pass for one where nothing is new.
    auto reply = rsync({"--list-only"}, origin + "/workspace.json", copy, stop);
    if (reply.succeeded()) {
        // Without --delete: once a cluster has purged its scratch space, the copy is all that is left.
        reply = rsync({"--recursive", "--times", "--copy-dirlinks", "--delay-updates",
                       // run.json can change twice in a second and keep its size.
                       "--modify-window=-1", "--exclude=checkpoint.h5", "--exclude=/cache/", "--exclude=lock",
                       "--exclude=*.partial", "--exclude=/mirror.json", "--exclude=/figures/", "--include=/slurm/logs/",
                       "--exclude=/slurm/*"},
                      origin + '/', copy, stop);
    }
    if (reply.succeeded() || reply.exit.status == files_vanished) {
        mirror = {origin, std::chrono::system_clock::to_time_t(began)};
    } else {
        mirror.error = reply.complaint();
    }
    store::write_mirror(copy, mirror);
    return mirror;
}

} // namespace eigenscope::launch
