#pragma once

#include <nlohmann/json.hpp>

#include <set>
#include <string>
#include <vector>

// What the laptop asks `eigenscope remote --answer` on the host, as JSON on its standard input, and what that prints.
// Each request names its `Response`. A `workspace` is a path on the host. Private to core/launch/ssh.
namespace eigenscope::launch::ssh {

/// Raise this whenever the two sides would no longer understand each other.
constexpr int protocol = 1;

#define MESSAGE_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

/// Bytes that are not UTF-8, as an error's text may have, are replaced rather than fatal.
inline std::string message_text(const nlohmann::json& message) {
    return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

struct Failure {
    /// Empty if nothing failed.
    std::string text;
    bool bad_input = false;
};
MESSAGE_FIELDS(Failure, text, bad_input)

struct HostFacts {
    /// The host's `release_text`.
    std::string release;
    /// What the runs will train on, as a sentence.
    std::string devices;
    /// An absolute path.
    std::string workspace;
    std::uint64_t free_bytes = 0;
};
MESSAGE_FIELDS(HostFacts, release, devices, workspace, free_bytes)

/// Asks for facts about the host, and changes nothing.
struct FactsRequest {
    static constexpr auto kind = "survey";
    using Response = HostFacts;

    std::string workspace;
    bool slurm = false;
};
MESSAGE_FIELDS(FactsRequest, workspace, slurm)

/// Makes the workspace, and removes what `folders` hold from earlier launches and `files` does not list.
struct PrepareRequest {
    static constexpr auto kind = "prepare";
    using Response = bool;

    std::string workspace;
    std::set<std::string> files;
    std::set<std::string> folders;
    /// If false, no other user of the host may read the files, or a workspace that is made for them.
    bool are_public = false;
};
MESSAGE_FIELDS(PrepareRequest, workspace, files, folders, are_public)

/// Starts a detached queue, for a study or for runs that are queued already, and is answered with its name.
struct StartRequest {
    static constexpr auto kind = "order";
    using Response = std::string;

    std::string workspace;
    std::string study_name;
    /// The study file, with the host's paths.
    std::string study_text;
    /// The hash of the rows as the laptop read them.
    std::string rows_hash;
    bool redo = false;
    bool takes_new_defaults = false;
    /// The study file's path on the laptop.
    std::string study_file;
    std::vector<std::string> ids;
};
MESSAGE_FIELDS(StartRequest, workspace, study_name, study_text, rows_hash, redo, takes_new_defaults, study_file, ids)

/// A queue's progress while it starts. Once it is under way, progress is read from its runs.
struct QueueState {
    std::vector<std::string> notes;
    std::string activity;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
    bool under_way = false;
    Failure failure;
};
MESSAGE_FIELDS(QueueState, notes, activity, done, total, under_way, failure)

struct HostStatus {
    /// The host's time, in seconds since 1970.
    std::int64_t clock = 0;
    QueueState queue;
    std::vector<std::string> ids;
    /// Whether anything is still at work on those runs.
    bool busy = false;
    /// Whether some runs are still queued although nothing is left to start them.
    bool abandoned = false;
};
MESSAGE_FIELDS(HostStatus, clock, queue, ids, busy, abandoned)

struct StatusRequest {
    static constexpr auto kind = "inquire";
    using Response = HostStatus;

    std::string workspace;
    /// Empty to ask only for the clock, and to have ended Slurm jobs noticed.
    std::string queue;
};
MESSAGE_FIELDS(StatusRequest, workspace, queue)

/// Pauses, stops or queues runs, and is answered with those that changed.
struct StatusChange {
    static constexpr auto kind = "change";
    using Response = std::vector<std::string>;

    std::string workspace;
    std::vector<std::string> ids;
    std::string status;
};
MESSAGE_FIELDS(StatusChange, workspace, ids, status)

} // namespace eigenscope::launch::ssh
