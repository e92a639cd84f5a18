#include "core/launch/ssh/host.hpp"

#include "core/base/audience.hpp"
#include "core/base/process.hpp"
#include "core/base/strings.hpp"
#include "core/launch/launcher.hpp"
#include "core/launch/slurm/client.hpp"
#include "core/launch/ssh/agreement.hpp"
#include "core/launch/ssh/host_queue.hpp"
#include "core/store/mirror.hpp"

namespace eigenscope::launch::ssh {

namespace fs = std::filesystem;

namespace {

/// Describes the devices that `eigenscope doctor` finds.
std::string devices_text() {
    const auto reply = capture({.program = engine_program(), .arguments = {"doctor", "--json"}});
    const auto diagnosis = nlohmann::json::parse(reply.output, nullptr, false);
    if (!diagnosis.contains("devices")) {
        throw std::runtime_error("the engine does not start: " + reply.complaint());
    }
    std::vector<std::string> gpus;
    for (const auto& device : diagnosis["devices"]) {
        if (device.at("kind") != "cpu") {
            gpus.push_back(device.at("name"));
        }
    }
    const auto& why_not = diagnosis.at("why_no_gpu");
    const auto text = why_not.is_null() ? fmt::format("Runs use its {}: {}.", counted(gpus.size(), "GPU"), join(gpus))
                                        : "Runs use its CPU. " + why_not.get<std::string>();
    // A failed check is not an error, since a GPU that another user has filled fails it too.
    return reply.succeeded()
               ? text
               : fmt::format("{} But {}; `eigenscope doctor` there says more.", text, last_line(reply.errors));
}

HostFacts answer(const FactsRequest& survey, const Progress& /*progress*/) {
    if (!find_program("rsync")) {
        throw InputError("there is no rsync on the PATH; install it");
    }
    if (survey.slurm && !slurm::is_installed()) {
        throw InputError("Slurm's commands are not on the PATH of a command that ssh starts; add their folder at the "
                         "top of ~/.bashrc there, or train on that machine itself with ssh:HOST");
    }
    const char* home = std::getenv("HOME");
    const auto& given = survey.workspace;
    const auto folder = fs::absolute(fs::path(home != nullptr ? home : ".") /
                                     (given == "~" || given.starts_with("~/") ? '.' + given.substr(1) : given));
    const auto workspace = (folder.lexically_normal() / "").parent_path();
    auto existing = workspace;
    while (!fs::exists(existing)) {
        existing = existing.parent_path();
    }
    // Any other folder is refused, since all that it holds would be copied to the laptop.
    if (existing == workspace && !store::Workspace::exists(workspace) &&
        !(fs::is_directory(workspace) && fs::is_empty(workspace))) {
        throw InputError("{} is neither empty nor a workspace; name a new folder", workspace.string());
    }
    store::refuse_mirror(workspace);
    return {release_text(), survey.slurm ? "Runs go to Slurm there." : devices_text(), workspace,
            fs::space(existing).available};
}

bool answer(const PrepareRequest& preparation, const Progress& /*progress*/) {
    if (!preparation.are_public) {
        add_private_source();
    }
    const auto workspace = store::Workspace::create(preparation.workspace).path();
    const auto sent = workspace / sent_files_folder;
    for (const auto& folder : {sent, workspace / queues_folder, workspace / "studies"}) {
        fs::create_directories(folder);
    }
    if (!fs::is_symlink(workspace / records_folder)) {
        fs::create_directory_symlink("../studies", workspace / records_folder);
    }
    const auto is_stale = [&](const fs::path& file) {
        const auto name = file.lexically_relative(sent).string();
        const auto holds_it = [&](const fs::path& folder) { return (name + '/').starts_with((folder / "").string()); };
        return !preparation.files.contains(name) && file.parent_path().filename() != ".rsync.partial" &&
               std::ranges::any_of(preparation.folders, holds_it);
    };
    std::vector<fs::path> stale;
    for (const auto& entry : fs::recursive_directory_iterator(sent)) {
        if (entry.is_regular_file() && is_stale(entry.path())) {
            stale.push_back(entry.path());
        }
    }
    for (const auto& file : stale) {
        fs::remove(file);
        // An emptied folder could still pass for a class or a checkpoint.
        for (auto folder = file.parent_path(); folder != sent && fs::is_empty(folder); folder = folder.parent_path()) {
            fs::remove(folder);
        }
    }
    return true;
}

std::string answer(const StartRequest& order, const Progress& /*progress*/) {
    return start_queue(store::Workspace::open(order.workspace), order);
}

HostStatus answer(const StatusRequest& inquiry, const Progress& progress) {
    const auto workspace = store::Workspace::open(inquiry.workspace);
    HostStatus status;
    if (inquiry.queue.empty()) {
        settle_jobs_if_due(workspace, progress);
    } else {
        status = status_of_queue(workspace, inquiry.queue, progress);
    }
    status.clock = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    return status;
}

std::vector<std::string> answer(const StatusChange& change, const Progress& progress) {
    const auto workspace = store::Workspace::open(change.workspace);
    return change_status(workspace, change.ids, store::status_named(change.status).value(), progress);
}

template <typename... Requests>
nlohmann::json answer_one_of(const nlohmann::json& message, const Progress& progress) {
    nlohmann::json result;
    const auto answer_as = [&]<typename Request>(const Request& /*type*/) {
        if (message.at("kind") == Request::kind) {
            result = answer(message.at("request").get<Request>(), progress);
        }
    };
    (answer_as(Requests()), ...);
    return result;
}

} // namespace

std::string answer_request(const std::string& request) {
    nlohmann::json reply = {{"protocol", protocol}, {"notes", nlohmann::json::array()}};
    const Progress progress{.on_note = [&](std::string_view note) { reply["notes"].push_back(note); }};
    try {
        if (const auto message = nlohmann::json::parse(request); message.at("protocol") == protocol) {
            reply["answer"] = answer_one_of<FactsRequest, PrepareRequest, StartRequest, StatusRequest, StatusChange>(
                message, progress);
        }
    } catch (const std::exception& error) {
        reply["failure"] = failure_of(error);
    }
    // The reply starts on a new line, whatever the shell has printed.
    return '\n' + message_text(reply);
}

} // namespace eigenscope::launch::ssh
