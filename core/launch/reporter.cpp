#include "core/launch/reporter.hpp"

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/strings.hpp"
#include "core/evaluation/retention_text.hpp"
#include "core/spec/splits.hpp"
#include "core/store/control.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::launch {
namespace {

using store::RunRecord;
using store::Status;

/// The settings that tell `run` from others of its method and task, as ", lambda 0.1".
std::string grid_point(const RunRecord& run, const std::vector<RunRecord>& runs) {
    std::string text;
    for (const auto group : {&store::RunConfiguration::parameters, &store::RunConfiguration::training}) {
        for (const auto& setting : run.configuration.*group) {
            const auto differs = [&](const RunRecord& other) {
                const auto& values = other.configuration.*group;
                const auto found = values.find(setting.first);
                return other.method == run.method && other.configuration.task.name == run.configuration.task.name &&
                       found != values.end() && found->second != setting.second && setting.second != spec::Value();
            };
            if (std::ranges::any_of(runs, differs)) {
                text += fmt::format(", {} {}", setting.first, spec::value_text(setting.second));
            }
        }
    }
    return text;
}

std::string run_label(const RunRecord& run, const std::vector<RunRecord>& runs) {
    // A run whose run.json cannot be read has no method.
    return run.method.empty()  ? run.id
           : run.is_compared() ? fmt::format("{} ({})", run.id, run.method)
                               : fmt::format("{} ({} on {}{}, seed {})", run.id, run.methods_text(),
                                             run.configuration.task.name, grid_point(run, runs), run.seed);
}

std::string ending_text(const RunRecord& run, const std::vector<RunRecord>& runs) {
    auto text = fmt::format("{} {}", store::status_name(run.status), run_label(run, runs));
    const auto& metric = run.configuration.task.metric;
    if (const double score = run.score(spec::eval_split, metric);
        run.status == Status::finished && !std::isnan(score)) {
        text += fmt::format(": {} {}{}", metric, analysis::find_metric(metric).score_text(score),
                            run.failed ? ", " + run.failure_text() : "");
    }
    if (const auto retention = evaluation::retention_text(run); run.status == Status::finished && !retention.empty()) {
        text += "; retention: " + retention;
    }
    return run.error.empty() ? text : text + ": " + run.error;
}

} // namespace

Outcome outcome_of(const std::vector<RunRecord>& runs) {
    Outcome outcome;
    for (const auto& run : runs) {
        outcome.finished += run.status == Status::finished ? 1 : 0;
        outcome.stopped += run.status == Status::stopped ? 1 : 0;
        outcome.broken += run.status == Status::error || run.status == Status::interrupted ? 1 : 0;
    }
    return outcome;
}

bool any_active(const std::vector<RunRecord>& runs, bool counting_paused) {
    return std::ranges::any_of(runs, [&](const RunRecord& run) {
        return store::can_pause(run.status) || (counting_paused && run.status == Status::paused);
    });
}

std::vector<RunRecord> read_runs(const store::Workspace& workspace, const std::vector<std::string>& ids) {
    std::vector<RunRecord> runs;
    runs.reserve(ids.size());
    for (const auto& id : ids) {
        runs.push_back(workspace.read_run(id));
    }
    return runs;
}

void Reporter::update(const std::vector<RunRecord>& runs, std::string waiting) {
    std::uint64_t done = 0;
    std::uint64_t total = 0;
    std::size_t running = 0;
    auto activity = std::move(waiting);
    for (const auto& run : runs) {
        const bool active = run.status == Status::queued || run.status == Status::running;
        // An error is reported even if it was there from the start.
        const auto first_seen = run.status == Status::error ? Status::queued : run.status;
        const auto previous = std::exchange(statuses_.try_emplace(run.id, first_seen).first->second, run.status);
        for (const auto& warning : previous != Status::finished ? run.warnings : std::vector<store::PenaltyWarning>()) {
            if (said_.insert(run.id + warning.method + warning.kind).second) {
                progress_.note(run_label(run, runs) + ": " + warning.text);
            }
        }
        // A killed run reads as interrupted at once, and gets its cause only when its job has noticed.
        const bool has_late_cause = !run.error.empty() && told_without_cause_.erase(run.id) > 0;
        if (!active && (previous != run.status || has_late_cause)) {
            if (run.status == Status::interrupted && run.error.empty()) {
                told_without_cause_.insert(run.id);
            }
            // A chosen run finishes a second time once it has been probed.
            if (const auto text = ending_text(run, runs); run.status != Status::finished || said_.insert(text).second) {
                progress_.note(text);
            }
        }
        if (run.single_class && said_.insert(run.id).second) {
            progress_.note(run_label(run, runs) + " predicts a single class");
        }
        total += run.total_steps;
        done += active || run.status == Status::paused ? run.step : run.total_steps;
        if (run.status == Status::running && running++ == 0) {
            activity = fmt::format("{}: {}", run_label(run, runs), run.activity);
            activity += run.total_steps == 0 ? "" : fmt::format(", step {} of {}", run.step, run.total_steps);
            activity += std::isnan(run.seconds_left) ? "" : ", " + duration_text(run.seconds_left) + " left";
        }
    }
    if (any_active(runs, false)) {
        progress_.advance(running > 1 ? fmt::format("{} running; {}", running, activity) : activity, done, total);
    }
}

} // namespace eigenscope::launch
