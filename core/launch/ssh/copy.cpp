#include "core/launch/ssh/copy.hpp"

#include "core/hub/sha256.hpp"
#include "core/launch/ssh/agreement.hpp"
#include "core/launch/ssh/inputs.hpp"
#include "core/launch/ssh/link.hpp"
#include "core/launch/transfer.hpp"
#include "core/store/workspace.hpp"

#include <thread>

namespace eigenscope::launch::ssh {

namespace fs = std::filesystem;

namespace {

/// A window and a waiting command may both update the same copy.
store::FileLock await_turn(const store::Workspace& copy, const std::stop_token& stop) {
    while (true) {
        if (auto lock = store::FileLock::try_acquire(copy.cache_folder() / "update.lock")) {
            return lock;
        }
        throw_if_cancelled(stop);
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

void adapt_records(const store::Workspace& copy, const store::Mirror& mark) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(copy.path() / records_folder, missing)) {
        if (entry.path().extension() != ".json") {
            continue;
        }
        const auto record = for_laptop(store::read_study_record(entry.path(), copy.path()), mark);
        const auto file = copy.path() / "studies" / entry.path().filename();
        if (!fs::exists(file) || read_file(file) != store::to_json_text(record)) {
            copy.write_study(record);
        }
    }
}

void pull(const Link& link, const store::Workspace& copy, const store::Mirror& mark, const std::stop_token& stop) {
    // The files that the window writes on the laptop are not overwritten.
    const auto failure =
        pull_workspace({link.rsync_option(), "--include=/ssh/", fmt::format("--include=/{}/", records_folder),
                        "--exclude=/ssh/*", "--exclude=/studies/", "--exclude=/launched/", "--exclude=/logs/",
                        "--exclude=/tables/", "--exclude=/names.json", "--exclude=/notes.json"},
                       mark.source, copy.path(), stop);
    if (!failure.empty()) {
        throw LinkDown(fmt::format("cannot copy from {}: {}", link.host(), link.with_jump_errors(failure)));
    }
    adapt_records(copy, mark);
}

} // namespace

std::string host_folder_for(const study::Destination& destination, const fs::path& copy) {
    if (const auto mark = store::read_mirror(copy)) {
        if (mark->host != destination.host) {
            throw InputError("{} is a {}copy of {}; for runs on {}, choose another workspace", copy.string(),
                             mark->host.empty() ? "read-only " : "", mark->source, destination.host);
        }
        return destination.folder.empty() ? mark->folder_on_host() : destination.folder;
    }
    if (store::Workspace::exists(copy)) {
        const auto workspace = store::Workspace::open(copy);
        if (!workspace.run_ids().empty() || !workspace.read_studies().empty()) {
            throw InputError("{} has runs of its own, so it cannot become the copy of those on {}; choose another "
                             "workspace",
                             copy.string(), destination.host);
        }
    }
    if (!destination.folder.empty()) {
        return destination.folder;
    }
    // Two folders of one name, here or on two laptops, must not meet on the host.
    const auto path = (fs::weakly_canonical(fs::absolute(copy)) / "").parent_path();
    return fmt::format("eigenscope-workspaces/{}-{:.8}", store::file_name_for(path.filename().string()),
                       hub::sha256(store::host_name() + path.string()));
}

HostStatus update_copy(const Link& link, const fs::path& copy, const std::string& queue, const Progress& progress) {
    const auto workspace = store::Workspace::open(copy);
    const auto turn = await_turn(workspace, progress.stop);
    auto mark = store::read_mirror(copy).value();
    try {
        // The status is fetched before the files, so that the copy has everything that the status reports.
        auto status = link.ask(StatusRequest{mark.folder_on_host(), queue}, progress);
        const auto began = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
        pull(link, workspace, mark, progress.stop);
        store::write_mirror(
            copy, {.source = mark.source, .copied_at = began, .host = mark.host, .clock_lead = status.clock - began});
        return status;
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        mark.error = error.what();
        store::write_mirror(copy, mark);
        throw;
    }
}

store::Mirror catch_up(const fs::path& copy, const Progress& progress) {
    auto mark = store::read_mirror(copy).value();
    try {
        update_copy(Link(mark.host), copy, {}, progress);
        return store::read_mirror(copy).value();
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        mark.error = error.what();
        return mark;
    }
}

} // namespace eigenscope::launch::ssh
