#include "app/commands/trace_command.hpp"

#include "app/terminal.hpp"
#include "core/evaluation/retention.hpp"
#include "core/run/tracing.hpp"
#include "core/study/tasks/retention_tasks.hpp"

#include <algorithm>

namespace eigenscope::app {
namespace {

/// The task's own score on the evaluation and held-out rows, and then everything that the model must still do.
std::vector<store::ValueKey> path_columns(const store::RunRecord& run) {
    const auto& task = run.configuration.task;
    std::vector<store::ValueKey> columns;
    for (const auto& split : {spec::eval_split, spec::holdout_split}) {
        if (run.scores.contains(split)) {
            columns.push_back({"interpolation", "", split, store::last_step, task.metric});
        }
    }
    std::ranges::copy(evaluation::retention_keys(run), std::back_inserter(columns));
    return columns;
}

void print_path(const store::RunRecord& run, int points) {
    const auto columns = path_columns(run);
    std::vector<std::string> titles;
    std::string text = " Mix";
    for (const auto& key : columns) {
        text += "  " + titles.emplace_back(fmt::format("{} {}", key.set, key.quantity));
    }
    for (int point = points - 1; point >= 0; --point) {
        const double mix = static_cast<double>(point) / (points - 1);
        text += fmt::format("\n{:4.2f}", mix);
        for (auto title = titles.begin(); auto key : columns) {
            key.variant = key.evaluation == "interpolation" ? fmt::to_string(mix) : evaluation::mix_variant(mix);
            text += fmt::format("  {:>{}}", analysis::find_metric(key.quantity).score_text(run.evaluated.at(key)),
                                title++->size());
        }
    }
    print(text + '\n');
}

} // namespace

void run_trace(const std::string& run_folder, int points) {
    const auto progress = terminal_progress();
    const auto complete = [&](const store::Workspace& workspace, store::RunConfiguration& configuration) {
        study::add_general_set(workspace, configuration, progress);
    };
    print_path(run::trace_path(run_folder, points, complete, progress), points);
}

} // namespace eigenscope::app
