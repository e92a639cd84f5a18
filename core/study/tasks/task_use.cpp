#include "core/study/tasks/task_use.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/data/retrieval/retrieval_set.hpp"
#include "core/study/tasks/task_data.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace eigenscope::study {
namespace {

/// Whole numbers are more often classes, unless their column is called a score.
bool looks_like_similarity(const std::string& path, const data::ReadOptions& columns) {
    constexpr std::size_t sample_rows = 200;
    const auto preview = data::preview_dataset(path, columns, sample_rows);
    if (preview.text_columns.size() != 2 || !preview.label_column) {
        return false;
    }
    const auto& names = preview.column_names;
    const std::size_t column = std::ranges::find(names, *preview.label_column) - names.begin();
    const auto name = ascii_lower(*preview.label_column);
    return name.find("score") != std::string::npos || name.find("similarity") != std::string::npos ||
           std::ranges::any_of(preview.rows, [&](const std::vector<std::string>& row) {
               auto cell = row.at(column);
               std::ranges::replace(cell, ',', '.');
               const auto number = parse_number(trimmed(cell));
               return number && std::isfinite(*number) && *number != std::floor(*number);
           });
}

/// Tests the task's training file, or else its evaluation file. The reader reports a file that cannot be read.
bool file_is(const std::function<bool(const std::string&, const data::ReadOptions&)>& test, const TaskEntry& task) {
    const std::string& path = task.train.empty() ? task.eval : task.train;
    try {
        return !path.empty() && test(path, task.columns);
    } catch (const InputError&) {
        return false;
    }
}

/// Returns an empty string for a task with classes.
std::string recognised_kind(const std::string& path, data::ReadOptions columns) {
    columns.from_study = true;
    columns.kind = "similarity";
    return data::looks_like_retrieval(path, columns) ? "retrieval"
           : looks_like_similarity(path, columns)    ? columns.kind
                                                     : "";
}

} // namespace

bool serves_as_split(const StudyFile& study, const TaskEntry& task) {
    return std::ranges::any_of(study.tasks, [&](const TaskEntry& other) {
        return std::ranges::any_of(other.splits, [&](const auto& entry) {
            const auto& [name, split] = entry;
            return split.path.empty() && (split.task.empty() ? name : split.task) == task.name;
        });
    });
}

bool is_probed(const StudyFile& study, const TaskEntry& task) {
    return study.probe ||
           (!task.fine_tune && study.probe_train_size != 0 && !(task.train.empty() && serves_as_split(study, task)));
}

bool needs_training_rows(const StudyFile& study, const TaskEntry& task) {
    return task.fine_tune || task.eval_fraction ||
           (is_probed(study, task) && kind_of(task).has(spec::Capability::class_labels));
}

TaskEntry completed_task(const StudyFile& study, TaskEntry task, const Progress& progress) {
    if (task.fine_tune && task.kind.empty() && !task.columns.ignore_labels && data::find_task(task.name) == nullptr &&
        file_is(data::holds_only_pairs, task)) {
        task.kind = spec::first_kind_with(spec::Capability::documents).name;
        progress.note(
            fmt::format("{}: Took it as a {} task, as it has pairs of texts and no labels.", task.name, task.kind));
    }
    if (task.fine_tune || task.eval_fraction || task.train.empty() == task.eval.empty() ||
        serves_as_split(study, task)) {
        return task;
    }
    task.eval += std::exchange(task.train, {});
    if (task.kind.empty() && data::find_task(task.name) == nullptr) {
        task.kind = recognised_kind(task.eval, task.columns);
        if (!task.kind.empty()) {
            progress.note(
                fmt::format("{}: Took it as a {} task; kind = \"...\" chooses another.", task.name, task.kind));
        }
    }
    if (kind_of(task).has(spec::Capability::class_labels) && is_probed(study, task)) {
        std::swap(task.train, task.eval);
        task.eval_fraction = 0.5;
        progress.note(fmt::format("{}: The probe is fitted on half of its rows, and scored on the rest.", task.name));
    }
    return task;
}

bool draws_pairs_from_classes(const TaskEntry& task) {
    if (!task.fine_tune || !kind_of(task).has(spec::Capability::scored_from_vectors)) {
        return false;
    }
    const auto* known = data::find_task(task.name);
    if (known != nullptr && (!known->kind.empty() || (task.train.empty() && task.eval.empty()))) {
        return known->kind.empty();
    }
    return file_is(data::holds_texts_with_classes, task);
}

std::string proposed_kind(const TaskEntry& task) {
    auto scored = task;
    scored.columns.kind = "similarity";
    return file_is(data::holds_only_pairs, task)    ? "retrieval"
           : file_is(looks_like_similarity, scored) ? scored.columns.kind
                                                    : "";
}

} // namespace eigenscope::study
