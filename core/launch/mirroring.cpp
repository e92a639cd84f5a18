#include "core/launch/mirroring.hpp"

#include "core/base/audience.hpp"
#include "core/base/strings.hpp"
#include "core/launch/ssh/copy.hpp"
#include "core/launch/ssh/link.hpp"
#include "core/launch/transfer.hpp"
#include "core/store/workspace.hpp"

#include <algorithm>

namespace eigenscope::launch {

namespace fs = std::filesystem;

namespace {

/// Follows rsync's rule: a colon before the first slash means a remote host.
bool is_remote(const std::string& source) {
    return source.find(':') < source.find('/');
}

bool lies_within(const fs::path& inner, const fs::path& outer) {
    const auto relative = inner.lexically_relative(outer);
    return !relative.empty() && *relative.begin() != "..";
}

/// Returns a canonical spelling of the source, so that a copy recognises it from any working directory.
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

store::Mirror begin_mirror(const std::string& source, const fs::path& folder, const std::stop_token& stop) {
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
        throw InputError(
            "{} is neither empty nor a copy, and copying could overwrite what is in it; choose another folder",
            folder.string());
    }
    // Only workspace.json is fetched at first, so that a wrong path does not copy a whole home folder.
    fs::create_directories(folder.parent_path());
    if (const auto reply = rsync({}, source + "/workspace.json", folder, stop); !reply.succeeded()) {
        throw InputError("cannot read a workspace at {}: {}", source, reply.complaint());
    }
    // The source's permissions are not visible from here, so the copy is made private.
    add_private_source();
    restrict_to_audience(folder);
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
    if (known && !known->host.empty()) {
        return ssh::catch_up(copy, {.stop = stop});
    }
    auto mirror = known ? *known : begin_mirror(origin, copy, stop);

    const auto began = std::chrono::system_clock::now();
    // A source that was emptied must not pass for one where nothing is new.
    const auto mark = rsync({"--list-only"}, origin + "/workspace.json", copy, stop);
    mirror.error = mark.succeeded() ? pull_workspace({}, origin, copy, stop) : mark.complaint();
    if (mirror.error.empty()) {
        mirror.copied_at = std::chrono::system_clock::to_time_t(began);
    }
    store::write_mirror(copy, mirror);
    return mirror;
}

std::vector<std::string> fetch_run_weights(const store::Workspace& copy, const std::vector<std::string>& ids,
                                           const Progress& progress) {
    const auto mirror = store::read_mirror(copy.path());
    if (!mirror) {
        throw InputError("{} is no copy of another workspace, so all the weights that were kept are in it",
                         copy.path().string());
    }
    std::set<std::string> files;
    for (const auto& id : ids) {
        // The copy would later mistake an unfinished run's checkpoint for its final weights.
        if (const auto status = copy.read_run(id).status; status != store::Status::finished) {
            throw InputError("the run {} is {}; its weights can be fetched once it has finished", id,
                             store::status_name(status));
        }
        files.insert(copy.run(id).checkpoint_path().lexically_relative(copy.path()));
    }
    std::vector<std::string> options = {"--ignore-missing-args"};
    std::optional<ssh::Link> link;
    if (!mirror->host.empty()) {
        options.push_back(link.emplace(mirror->host).rsync_option());
    }
    progress.note(fmt::format("Fetching the weights of {} from {}", counted(ids.size(), "run"), mirror->source));
    if (const auto reply = rsync_files(options, files, mirror->source, copy.path(), progress.stop);
        !reply.succeeded()) {
        throw std::runtime_error(fmt::format("cannot fetch the weights: {}. Fetching again goes on from there",
                                             link ? link->with_jump_errors(reply.complaint()) : reply.complaint()));
    }
    auto fetched = ids;
    std::erase_if(fetched, [&](const std::string& id) { return !fs::exists(copy.run(id).checkpoint_path()); });
    return fetched;
}

} // namespace eigenscope::launch
