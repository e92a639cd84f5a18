#include "core/launch/ssh/launch.hpp"

#include "core/base/strings.hpp"
#include "core/launch/ssh/agreement.hpp"
#include "core/launch/ssh/copy.hpp"
#include "core/launch/ssh/inputs.hpp"
#include "core/launch/ssh/link.hpp"
#include "core/launch/transfer.hpp"
#include "core/launch/waiting.hpp"
#include "core/study/plan/estimate.hpp"

namespace eigenscope::launch::ssh {

namespace fs = std::filesystem;

namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds shortest_update_interval{0.25};
constexpr Seconds longest_update_interval{3};
constexpr Seconds longest_retry_interval{30};

/// Keeps the copy up to date, and tells the user how a queue on the host fares.
class QueueFollower {
public:
    QueueFollower(const Link& link, const store::Workspace& copy, const StartRequest& order, const Progress& progress)
        : link_(link), copy_(copy), progress_(progress),
          noting_{.on_note = [this](std::string_view note) { say_once(note); }, .stop = progress.stop},
          reporter_(progress), queue_(link.ask(order, progress)) {}

    std::optional<Outcome> follow(bool wait) {
        for (const auto began = std::chrono::steady_clock::now();;) {
            const auto status = await_status();
            const auto& queue = status.queue;
            std::ranges::for_each(queue.notes, [this](const std::string& note) { say_once(note); });
            if (!queue.failure.text.empty()) {
                link_.fail(queue.failure);
            }
            if (!queue.under_way) {
                progress_.advance(fmt::format("On {}: {}", link_.host(), queue.activity), queue.done, queue.total);
            } else if (!wait) {
                return std::nullopt;
            } else if (const auto outcome = report(status)) {
                return outcome;
            }
            const Seconds elapsed = std::chrono::steady_clock::now() - began;
            wait_out(std::clamp(elapsed / 8, shortest_update_interval, longest_update_interval), progress_.stop);
        }
    }

private:
    void say_once(std::string_view note) {
        if (said_.emplace(note).second) {
            progress_.note(note);
        }
    }

    HostStatus await_status() const {
        for (int failures = 0;; ++failures) {
            throw_if_cancelled(progress_.stop);
            try {
                auto status = update_copy(link_, copy_.path(), queue_, noting_);
                if (failures > 0) {
                    progress_.note(fmt::format("{} answers again, and the copy has caught up", link_.host()));
                }
                return status;
            } catch (const LinkDown& error) {
                if (tells_of_refusal(error.what())) {
                    throw std::runtime_error(fmt::format("the runs go on, and the same command follows them again once "
                                                         "you can log in: {}",
                                                         error.what()));
                }
                if (failures == 0) {
                    progress_.note(fmt::format("The runs go on, but the copy is behind: {}", error.what()));
                }
                progress_.advance("Trying to reach " + link_.host(), 0, 0);
                wait_out(std::min(Seconds(1 + 2 * failures), longest_retry_interval), progress_.stop);
            }
        }
    }

    /// Returns nothing until the runs have ended.
    std::optional<Outcome> report(const HostStatus& status) {
        const auto runs = read_runs(copy_, status.ids);
        reporter_.update(runs, "Waiting on " + link_.host());
        if (status.abandoned) {
            link_.fail({"nothing is left to start the waiting runs, as after a restart; the same command continues "
                        "from the checkpoints"});
        }
        return status.busy ? std::nullopt : std::optional(outcome_of(runs));
    }

    const Link& link_;
    const store::Workspace& copy_;
    const Progress& progress_;
    Progress noting_;
    Reporter reporter_;
    std::string queue_;
    std::set<std::string> said_;
};

/// Returns the mirror record that the copy is to have.
store::Mirror check_host(const Link& link, const study::Destination& destination, const fs::path& copy,
                         const Progress& progress) {
    const FactsRequest survey{host_folder_for(destination, copy), destination.slurm};
    progress.advance("Checking " + destination.host, 0, 0);
    const auto facts = link.ask(survey, progress);
    if (facts.release != release_text()) {
        link.advise_installing(
            fmt::format("{} has Eigenscope {}, and this is {}", destination.host, facts.release, release_text()));
    }
    study::check_host_folder(facts.workspace);
    const store::Mirror wanted{.source = destination.host + ':' + facts.workspace, .host = destination.host};
    const auto mark = store::read_mirror(copy).value_or(wanted);
    if (mark.source != wanted.source) {
        throw InputError("{} is a copy of {}, not of {}; choose another workspace", copy.string(), mark.source,
                         wanted.source);
    }
    progress.note(fmt::format("{} has Eigenscope {}, and {} free for {}. {}", destination.host, EIGENSCOPE_VERSION,
                              bytes_text(facts.free_bytes), facts.workspace, facts.devices));
    return mark;
}

std::string files_text(const Inputs& inputs) {
    return fmt::format("{} ({})", counted(inputs.files.size(), "file"), bytes_text(inputs.bytes));
}

void send(const Link& link, const Inputs& inputs, const store::Mirror& mark, const Progress& progress) {
    if (inputs.files.empty()) {
        return;
    }
    progress.note(fmt::format("Sending {} to {}, except what it has already", files_text(inputs), link.host()));
    // Files are compared by content, since one can be replaced by another of the same size and time.
    std::vector<std::string> options{link.rsync_option(), "--checksum"};
    if (!inputs.are_public) {
        // A group has other members on the host, so it gets no access. --perms also applies that to files sent before.
        options.insert(options.end(), {"--perms", "--chmod=go-rwx"});
    }
    const auto reply =
        rsync_files(options, inputs.files, "", fmt::format("{}/{}", mark.source, sent_files_folder), progress.stop);
    if (!reply.succeeded()) {
        throw std::runtime_error(fmt::format("cannot send the study's files to {}: {}. The same command goes on where "
                                             "this one left off",
                                             link.host(), link.with_jump_errors(reply.complaint())));
    }
}

class SshLauncher : public Launcher {
public:
    /// The host fetches the weights and makes its own estimate, once the study is there.
    void assess(study::Plan& plan, const fs::path& folder, bool dry_run,
                const std::function<void(std::string_view)>& tell, const Progress& progress) const override {
        if (dry_run) {
            const auto destination = study::read_destination(plan.study.on);
            check_host(Link(destination.host, destination.slurm), destination, folder, progress);
            tell(fmt::format("{}: {}", plan.study.name, cost_text(plan, folder)));
        }
    }

    std::optional<Outcome> run_study(const study::Plan& plan, const fs::path& folder, bool wait,
                                     const Progress& progress) const override {
        const auto destination = study::read_destination(plan.study.on);
        const Link link(destination.host, destination.slurm);
        const auto inputs = inputs_of(plan);
        const auto mark = check_host(link, destination, folder, progress);
        const auto copy = store::Workspace::create(folder);
        link.ask(PrepareRequest{mark.folder_on_host(), inputs.files, inputs.folders, inputs.are_public}, progress);
        if (fs::exists(copy.path() / queues_folder)) {
            throw InputError("{} is the host's own workspace, so it cannot be its copy too; choose another",
                             folder.string());
        }
        if (!store::read_mirror(folder)) {
            store::write_mirror(folder, mark);
        }
        send(link, inputs, mark, progress);
        const StartRequest order{.workspace = mark.folder_on_host(),
                                 .study_name = plan.study.name,
                                 .study_text = study::study_file_text(for_host(plan.study, mark)),
                                 .rows_hash = rows_hash_of(plan),
                                 .redo = plan.redo,
                                 .takes_new_defaults = plan.takes_new_defaults,
                                 .study_file = plan.file};
        // The host's plan has the same notes as the one that the user has just seen.
        auto quieter = progress;
        quieter.on_note = [&](std::string_view note) {
            if (std::ranges::count(plan.notes, note) == 0) {
                progress.note(note);
            }
        };
        return QueueFollower(link, copy, order, quieter).follow(wait);
    }

    std::optional<Outcome> run_queued(const store::Workspace& copy, const std::vector<std::string>& ids, bool wait,
                                      const Progress& progress) const override {
        const auto mark = store::read_mirror(copy.path()).value();
        const Link link(mark.host);
        return QueueFollower(link, copy, {.workspace = mark.folder_on_host(), .ids = ids}, progress).follow(wait);
    }

    std::vector<std::string> change_status(const store::Workspace& copy, const std::vector<std::string>& ids,
                                           store::Status target, const Progress& progress) const override {
        const auto mark = store::read_mirror(copy.path()).value();
        auto changed = Link(mark.host).ask(
            StatusChange{mark.folder_on_host(), ids, std::string(store::status_name(target))}, progress);
        catch_up(copy.path(), progress);
        return changed;
    }

    bool is_remote() const override { return true; }

    std::string interruption_text() const override {
        return "no longer waiting, but what has started on the host goes on; the same command follows it again, and "
               "`eigenscope stop` ends it";
    }
};

} // namespace

std::unique_ptr<Launcher> make_launcher() {
    return std::make_unique<SshLauncher>();
}

std::string cost_text(const study::Plan& plan, const fs::path& workspace) {
    const auto estimate = study::estimate_of(plan, workspace);
    const auto inputs = inputs_of(plan);
    return fmt::format("{} and up to {} of disk on {}{}", counted(estimate.runs, "run"), bytes_text(estimate.bytes),
                       study::split_destination(plan.study.on).host,
                       inputs.files.empty() ? "" : ", after sending " + files_text(inputs));
}

} // namespace eigenscope::launch::ssh
