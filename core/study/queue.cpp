#include "core/study/queue.hpp"

#include "core/base/strings.hpp"
#include "core/store/control.hpp"
#include "core/study/context.hpp"
#include "core/study/enrolment.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>
#include <thread>

namespace eigenscope::study {
namespace {

using store::RunRecord;
using store::Status;
using Clock = std::chrono::steady_clock;

constexpr auto engine_poll_interval = std::chrono::milliseconds(30);
/// For what other processes do: pause, resume, and a second queue.
constexpr auto workspace_poll_interval = std::chrono::milliseconds(500);

std::string run_label(const RunRecord& run) {
    return fmt::format("{} ({} on {}, seed {})", run.id, run.method, run.configuration.task.name, run.seed);
}

std::string ending_text(const RunRecord& run) {
    auto text = fmt::format("{} {}", store::status_name(run.status), run_label(run));
    const auto& metric = run.configuration.task.metric;
    if (const double score = run.score("eval", metric); run.status == Status::finished && !std::isnan(score)) {
        text +=
            fmt::format(": {} {:.1f}{}", metric, 100 * score, run.failed ? ", no better than the majority class" : "");
    }
    return run.error.empty() ? text : text + ": " + run.error;
}

/// Tells the user of each run that comes to rest, and keeps the progress line.
class Reporter {
public:
    explicit Reporter(const Progress& progress) : progress_(progress) {}

    void update(const std::vector<RunRecord>& runs) {
        std::uint64_t done = 0;
        std::uint64_t total = 0;
        std::string activity = "Waiting for a free slot";
        for (const auto& run : runs) {
            const bool active = run.status == Status::queued || run.status == Status::running;
            const auto previous = std::exchange(statuses_.try_emplace(run.id, run.status).first->second, run.status);
            if (!active && previous != run.status) {
                progress_.note(ending_text(run));
            }
            if (run.single_class && warned_.insert(run.id).second) {
                progress_.note(run_label(run) + " predicts a single class");
            }
            total += run.total_steps;
            done += active || run.status == Status::paused ? run.step : run.total_steps;
            if (run.status == Status::running) {
                activity =
                    fmt::format("{}: {}, step {} of {}", run_label(run), run.activity, run.step, run.total_steps);
                activity += std::isnan(run.seconds_left) ? "" : ", " + duration_text(run.seconds_left) + " left";
            }
        }
        const auto is_active = [](const RunRecord& run) { return store::can_pause(run.status); };
        if (std::ranges::any_of(runs, is_active)) {
            progress_.advance(activity, done, total);
        }
    }

private:
    const Progress& progress_;
    std::map<std::string, Status> statuses_;
    std::set<std::string> warned_;
};

/// Keeps the pool busy until no run of `current()` is active. That is asked again whenever something may have changed.
Outcome drive(EnginePool& pool, const std::function<std::vector<RunRecord>()>& current, bool wait_for_paused,
              const Progress& progress) {
    Reporter reporter(progress);
    while (true) {
        const auto runs = current();
        reporter.update(runs);
        Outcome outcome;
        bool active = !pool.empty();
        bool has_room = true;
        for (const auto& run : runs) {
            if (run.status == Status::queued && has_room && !pool.has(run.id) && !pool.must_wait(run)) {
                has_room = pool.try_start(run);
            }
            active = active || store::can_pause(run.status) || (wait_for_paused && run.status == Status::paused);
            outcome.finished += run.status == Status::finished ? 1 : 0;
            outcome.stopped += run.status == Status::stopped ? 1 : 0;
            outcome.broken += run.status == Status::error || run.status == Status::interrupted ? 1 : 0;
        }
        if (!active) {
            return outcome;
        }
        for (const auto until = Clock::now() + workspace_poll_interval; Clock::now() < until && !pool.reap();) {
            throw_if_cancelled(progress.stop);
            std::this_thread::sleep_for(engine_poll_interval);
        }
    }
}

/// Loads each model that has work to do, so that a missing tensor or GPU is bad input rather than a row of errors.
int inspect_models(const std::vector<RunRecord>& runs, const std::filesystem::path& engine) {
    int gpus = 0;
    std::set<std::vector<std::string>> inspected;
    for (const auto& run : runs) {
        const auto& configuration = run.configuration;
        const std::vector<std::string> arguments = {configuration.model.folder, "--device",
                                                    spec::choice_of(configuration.training, "device"), "--precision",
                                                    spec::choice_of(configuration.training, "precision")};
        if (inspected.insert(arguments).second) {
            gpus = concerning(configuration.model.name, [&] { return inspect_with_engine(engine, arguments); });
        }
    }
    return gpus;
}

} // namespace

Outcome run_study(const Plan& plan, const std::filesystem::path& workspace_folder, const std::filesystem::path& engine,
                  const Progress& progress) {
    const auto work = outstanding_work(plan, workspace_folder);
    if (work.retrained > 0) {
        progress.note(fmt::format("{} must train again for what the study now asks, as no weights were kept",
                                  counted(work.retrained, "finished run")));
    }
    const int gpus = inspect_models(work.runs, engine);
    const auto workspace = store::Workspace::create(workspace_folder);
    Enrolment enrolment(plan, workspace);
    EnginePool pool(workspace, engine, {gpus, static_cast<int>(plan.study.jobs.value_or(1))});
    return drive(pool, [&] { return enrolment.update(); }, true, progress);
}

Outcome run_queued(const store::Workspace& workspace, const std::vector<std::string>& ids,
                   const std::filesystem::path& engine, const Progress& progress) {
    const auto current = [&] {
        std::vector<RunRecord> runs;
        runs.reserve(ids.size());
        for (const auto& id : ids) {
            runs.push_back(workspace.read_run(id));
        }
        return runs;
    };
    EnginePool pool(workspace, engine, {.gpus = inspect_with_engine(engine, {})});
    return drive(pool, current, false, progress);
}

} // namespace eigenscope::study
