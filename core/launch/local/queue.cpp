#include "core/launch/local/queue.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/store/mirror.hpp"
#include "core/study/schedule/reconciler.hpp"

#include <chrono>
#include <set>
#include <thread>

namespace eigenscope::launch {
namespace {

using store::RunRecord;
using store::Status;
using Clock = std::chrono::steady_clock;

constexpr auto engine_poll_interval = std::chrono::milliseconds(10);
/// How often to look for changes that other processes make, such as a pause, a resume or a second queue's work.
constexpr auto workspace_poll_interval = std::chrono::milliseconds(500);

/// Keeps the pool busy until no run of `current()` is active. `current` is called again whenever something may have
/// changed.
Outcome drive(EnginePool& pool, const std::function<std::vector<RunRecord>()>& current, bool wait_for_paused,
              const Progress& progress) {
    Reporter reporter(progress);
    while (true) {
        const auto runs = current();
        for (const auto& run : runs) {
            if (run.status == Status::queued) {
                pool.try_repeat(run);
            }
        }
        bool has_room = true;
        for (const auto& run : runs) {
            if (run.status == Status::queued && has_room && !pool.has(run.id) && !pool.must_wait(run)) {
                has_room = pool.try_start(run);
            }
        }
        pool.dismiss_idle();
        reporter.update(runs, pool.empty() ? pool.waiting_text() : "Starting");
        if (pool.empty() && !any_active(runs, wait_for_paused)) {
            return outcome_of(runs);
        }
        for (const auto until = Clock::now() + workspace_poll_interval; Clock::now() < until && !pool.reap();) {
            throw_if_cancelled(progress.stop);
            std::this_thread::sleep_for(engine_poll_interval);
        }
    }
}

void note_unused_card(const Devices& devices, const Progress& progress) {
    if (!devices.unused_card.empty()) {
        progress.note(fmt::format("{}{}", unused_card_opening, devices.unused_card));
    }
}

class LocalLauncher : public Launcher {
public:
    std::optional<Outcome> run_study(const study::Plan& plan, const std::filesystem::path& folder, bool /*wait*/,
                                     const Progress& progress) const override {
        const auto devices = check_outstanding_work(plan, folder, progress);
        note_unused_card(devices, progress);
        const auto workspace = store::Workspace::create(folder);
        slurm::withdraw_study(workspace, plan.study.name, progress);
        study::Reconciler reconciler(plan, workspace);
        EnginePool pool(workspace, engine_program(), devices.cards, {plan.study.jobs, progress});
        return drive(pool, [&] { return reconciler.update(); }, true, progress);
    }

    std::optional<Outcome> run_queued(const store::Workspace& workspace, const std::vector<std::string>& ids, bool wait,
                                      const Progress& progress) const override {
        if (wait) {
            const auto devices = inspect_with_engine(engine_program(), {});
            note_unused_card(devices, progress);
            EnginePool pool(workspace, engine_program(), devices.cards, {.progress = progress});
            return drive(pool, [&] { return read_runs(workspace, ids); }, false, progress);
        }
        // The study's own queue may be gone. If it is not, the two share the work, since a run has one lock.
        std::filesystem::create_directories(workspace.path() / "logs");
        Command worker{.program = sibling_program("eigenscope"),
                       .arguments = {"resume", "--queued", workspace.path()},
                       .log = workspace.path() / "logs" / "resume.log",
                       .detached = true};
        std::ranges::copy(ids, std::back_inserter(worker.arguments));
        const Process started(worker);
        return std::nullopt;
    }

    std::string interruption_text() const override {
        return "interrupted; the same command continues from the checkpoints";
    }
};

} // namespace

Devices check_outstanding_work(const study::Plan& plan, const std::filesystem::path& workspace,
                               const Progress& progress) {
    store::refuse_mirror(workspace);
    const auto work = study::outstanding_work(plan, workspace);
    if (work.retrained > 0) {
        progress.note(fmt::format("{} must train again for what the study now asks, as no weights were kept",
                                  counted(work.retrained, "finished run")));
    }
    Devices devices;
    std::set<std::vector<std::string>> inspected;
    for (const auto& run : work.runs) {
        const auto& configuration = run.configuration;
        // A login node says nothing about the compute nodes' devices.
        const bool elsewhere = plan.study.on == "slurm";
        const std::vector<std::string> arguments = {
            configuration.model.folder, "--device",
            elsewhere ? "cpu" : spec::choice_of(configuration.training, "device"), "--precision",
            elsewhere ? "fp32" : spec::choice_of(configuration.training, "precision")};
        if (inspected.insert(arguments).second) {
            auto found =
                concerning(configuration.model.name, [&] { return inspect_with_engine(engine_program(), arguments); });
            devices.cards = std::move(found.cards);
            devices.unused_card += devices.unused_card.empty() ? found.unused_card : "";
        }
    }
    return devices;
}

std::unique_ptr<Launcher> make_local_launcher() {
    return std::make_unique<LocalLauncher>();
}

} // namespace eigenscope::launch
