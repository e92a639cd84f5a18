#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/launch/mirroring.hpp"
#include "core/launch/slurm/job.hpp"
#include "core/launch/ssh/host.hpp"
#include "core/launch/transfer.hpp"
#include "core/launch/waiting.hpp"

#include <CLI/CLI.hpp>

#include <iostream>
#include <memory>

namespace eigenscope::app {
namespace {

struct ClusterArguments {
    std::string source;
    std::string folder;
    std::string batch;
    int every = 0;
};

void keep_mirror(const ClusterArguments& arguments) {
    const auto stop = stop_on_signals();
    const auto progress = terminal_progress();
    std::optional<std::string> last_error;
    do {
        const auto mirror = launch::update_mirror(arguments.source, arguments.folder, stop);
        if (!mirror.error.empty() && (arguments.every == 0 || launch::tells_of_refusal(mirror.error))) {
            throw std::runtime_error("the copy was not brought up to date: " + mirror.error);
        }
        if (std::exchange(last_error, mirror.error) != mirror.error) {
            progress.note(mirror.text());
        }
    } while (arguments.every > 0 && launch::wait_out(std::chrono::seconds(arguments.every), stop));
}

} // namespace

void add_cluster_commands(CLI::App& program) {
    const auto arguments = std::make_shared<ClusterArguments>();

    auto& mirror =
        *program.add_subcommand("mirror", "Make or update a read-only copy of a workspace, without its weights");
    mirror.add_option("SOURCE", arguments->source, "The workspace to copy with rsync, as HOST:PATH or a local folder")
        ->required();
    mirror.add_option("COPY", arguments->folder, "The folder to copy to, which must be new, empty or an earlier copy")
        ->required();
    mirror
        .add_option("--every", arguments->every,
                    "Keep updating until Ctrl-C, waiting this many seconds between updates")
        ->check(CLI::Range(1, 86400));
    mirror.callback([arguments] {
        try {
            keep_mirror(*arguments);
        } catch (const Cancelled&) {
            throw std::runtime_error("interrupted; run the same command again to continue");
        }
    });

    auto& job = *program.add_subcommand("job", "Train a batch of runs inside a Slurm job")->group("");
    job.add_option("WORKSPACE", arguments->folder)->required();
    job.add_option("BATCH", arguments->batch)->required();
    job.callback([arguments] {
        launch::slurm::run_job(store::Workspace::open(arguments->folder), arguments->batch, terminal_progress());
    });

    auto& remote =
        *program.add_subcommand("remote", "Serve a study that was launched on this host over SSH")->group("");
    remote.require_option(1);
    const auto* answers = remote.add_flag("--answer");
    remote.add_option("--queue", arguments->folder);
    remote.callback([arguments, answers] {
        if (*answers) {
            print(launch::ssh::answer_request({std::istreambuf_iterator<char>(std::cin), {}}));
        } else {
            launch::ssh::work_as_queue(arguments->folder, stop_on_signals());
        }
    });
}

} // namespace eigenscope::app
