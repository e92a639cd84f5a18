#include "core/store/workspace.hpp"

#include "core/base/audience.hpp"
#include "core/base/partial_file.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "core/store/json.hpp"
#include "core/store/migration.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace eigenscope::store {

namespace fs = std::filesystem;

STORED_FIELDS(RunNote, text, tags)

namespace {

constexpr std::string_view marker_name = "workspace.json";

struct RunNames {
    std::map<std::string, std::string> names;
};
STORED_FIELDS(RunNames, names)

struct RunNotes {
    std::map<std::string, RunNote> notes;
};
STORED_FIELDS(RunNotes, notes)

fs::path study_path(const fs::path& workspace, const std::string& name) {
    return workspace / "studies" / (file_name_for(name) + ".json");
}

void write_marker(const fs::path& workspace) {
    write_file(workspace / marker_name, json_text(with_version(Json::object())) + '\n');
}

/// Whether the file is another user's and unreadable, like a study on private data in a shared workspace.
bool is_kept_from_us(const fs::path& file) {
    struct stat status{};
    return ::access(file.c_str(), R_OK) != 0 && errno == EACCES &&
           (::stat(file.c_str(), &status) == 0 || ::stat(file.parent_path().c_str(), &status) == 0) &&
           status.st_uid != ::geteuid();
}

/// Removes the temporary files that killed writers left in shared folders. A run's engine cleans the run's own folder.
void remove_abandoned_files(const fs::path& workspace) {
    // Far longer than any write takes.
    const auto abandoned_before = fs::file_time_type::clock::now() - std::chrono::hours(1);
    std::error_code ignored;
    for (const auto* shared : {"cache", "data", "models", "studies"}) {
        for (fs::recursive_directory_iterator entry(workspace / shared, ignored), end; entry != end;
             entry.increment(ignored)) {
            if (is_partial_file(entry->path()) && entry->last_write_time(ignored) < abandoned_before) {
                fs::remove(entry->path(), ignored);
            }
        }
    }
}

} // namespace

std::string file_name_for(std::string_view name) {
    constexpr std::size_t longest = 80;
    std::string safe(name.substr(0, longest));
    std::ranges::replace_if(
        safe,
        [](char letter) {
            const bool alphanumeric = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                                      (letter >= '0' && letter <= '9');
            return !alphanumeric && letter != '-';
        },
        '_');
    return safe == name && !safe.empty() ? safe : fmt::format("{}-{:08x}", safe, derive_seed(0, name) >> 32);
}

Workspace::Workspace(const fs::path& folder) : path_(fs::weakly_canonical(fs::absolute(folder))) {}

bool Workspace::exists(const fs::path& folder) {
    std::error_code unreadable;
    return fs::exists(folder / marker_name, unreadable);
}

Workspace Workspace::open(const fs::path& folder) {
    if (!exists(folder)) {
        throw InputError("{} {}; `eigenscope run STUDY.toml --workspace DIR` makes one", folder.string(),
                         fs::exists(folder) ? "is not a workspace, as it has no workspace.json"
                                            : "does not exist, so it is no workspace");
    }
    int version = 0;
    read_versioned<Json>(folder / marker_name, "Delete it and run a study in this workspace; the runs are kept",
                         &version);
    Workspace workspace(folder);
    if (version < format_version) {
        migrate(workspace, [&] { write_marker(folder); });
    }
    return workspace;
}

Workspace Workspace::create(const fs::path& folder) {
    if (!exists(folder)) {
        try {
            const bool is_new = !fs::exists(folder) || fs::is_empty(folder);
            write_marker(folder);
            if (is_new) {
                restrict_to_audience(folder);
            }
        } catch (const std::system_error& error) {
            throw InputError("cannot make a workspace in {}: {}; choose another folder", folder.string(),
                             error.code().message());
        }
    }
    auto workspace = open(folder);
    if (::access(folder.c_str(), W_OK) != 0) {
        const std::error_code cause(errno, std::generic_category());
        throw InputError("cannot write to the workspace {}: {}. It can still be read; to run more, use a copy",
                         folder.string(), cause.message());
    }
    remove_abandoned_files(folder);
    return workspace;
}

Workspace Workspace::of_run(const fs::path& run_folder) {
    return open(fs::canonical(run_folder).parent_path().parent_path());
}

std::vector<std::string> Workspace::run_ids() const {
    std::vector<std::string> ids;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(path_ / "runs", missing)) {
        if (entry.is_directory() && !is_kept_from_us(RunFolder(entry.path()).record_path()) &&
            RunFolder(entry.path()).exists()) {
            ids.push_back(entry.path().filename().string());
        }
    }
    std::ranges::sort(ids);
    return ids;
}

RunRecord Workspace::read_run(const std::string& id) const {
    try {
        auto record = run(id).read();
        if (record.id != id) {
            throw InputError("{} belongs to another run, {}. Delete the folder and run the study again",
                             (run(id).record_path()).string(), record.id);
        }
        return record;
    } catch (const std::exception& error) {
        return {{.id = id}, {.status = Status::error, .error = error.what()}};
    }
}

std::string Workspace::find_run(const std::string& prefix) const {
    auto ids = run_ids();
    std::erase_if(ids, [&](const std::string& id) { return !id.starts_with(prefix); });
    if (ids.empty()) {
        throw InputError("{} has no run '{}'; `eigenscope runs` lists them", path_.string(), prefix);
    }
    if (ids.size() > 1) {
        throw InputError("'{}' starts the ids of several runs: {}", prefix, join(ids));
    }
    return ids.front();
}

std::vector<StudyRecord> Workspace::read_studies() const {
    std::vector<StudyRecord> studies;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(path_ / "studies", missing)) {
        if (entry.path().extension() == ".json" && !is_kept_from_us(entry.path())) {
            studies.push_back(read_study_record(entry.path(), path_));
        }
    }
    std::ranges::sort(studies, {}, &StudyRecord::name);
    return studies;
}

std::optional<StudyRecord> Workspace::read_study(const std::string& name) const {
    const auto path = study_path(path_, name);
    return fs::exists(path) ? std::optional(read_study_record(path, path_)) : std::nullopt;
}

void Workspace::write_study(const StudyRecord& study) const {
    write_file(study_path(path_, study.name), to_json_text(study));
}

std::map<std::string, std::string> Workspace::read_run_names() const {
    return fs::exists(names_path()) ? read_versioned<RunNames>(names_path(), "Delete it to get the usual names").names
                                    : RunNames().names;
}

void Workspace::rename_run(const std::string& id, const std::string& name) const {
    RunNames file{read_run_names()};
    file.names[id] = name;
    std::erase_if(file.names, [](const auto& entry) { return entry.second.empty(); });
    write_public_file(names_path(), json_text(with_version(file), 2) + '\n');
}

std::map<std::string, RunNote> Workspace::read_run_notes() const {
    return fs::exists(notes_path())
               ? read_versioned<RunNotes>(notes_path(), "Mend it, or delete it and lose the notes").notes
               : RunNotes().notes;
}

void Workspace::write_run_notes(const std::map<std::string, RunNote>& notes) const {
    RunNotes file{notes};
    file.notes.merge(read_run_notes());
    std::erase_if(file.notes, [](const auto& entry) { return entry.second == RunNote(); });
    write_public_file(notes_path(), json_text(with_version(file), 2) + '\n');
}

std::vector<Row> Workspace::read_rows(const RowsRef& rows) const {
    if (rows.count == 0) {
        return {};
    }
    const auto path = rows_path(rows);
    auto parsed = read_rows_file(path);
    if (parsed.size() != rows.count) {
        throw InputError("{} is damaged: it has {} of {} rows. Delete it and run the study again", path.string(),
                         parsed.size(), rows.count);
    }
    // The rows of an opened embedding file have no hash. Recorded rows without classes have the hash of `rows_text`.
    if (!rows.hash.empty() && hub::sha256(rows_identity(parsed)) != rows.hash &&
        hub::sha256(rows_text(parsed)) != rows.hash) {
        throw InputError("{} has changed since the study was launched. Delete it and run the study again",
                         path.string());
    }
    return parsed;
}

} // namespace eigenscope::store
