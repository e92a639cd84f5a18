#include "core/launch/preflight/task_check.hpp"

#include "core/data/retrieval/beir.hpp"
#include "core/spec/splits.hpp"
#include "core/spec/training.hpp"
#include "core/study/tasks/retention_tasks.hpp"
#include "core/study/tasks/task_use.hpp"
#include "core/text/overview.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace eigenscope::launch {
namespace {

constexpr std::size_t preview_rows = 5;

std::string file_to_preview(const study::StudyFile& reading) {
    const auto& task = reading.tasks.front();
    const auto* known = data::find_task(task.name);
    if (task.train.empty() && task.eval.empty() && known != nullptr && !reading.data_folder.empty()) {
        const bool has_train = task.fine_tune && known->splits.contains(spec::train_split);
        return data::locate_split(*known, has_train ? spec::train_split : spec::eval_split, reading.data_folder);
    }
    return task.train.empty() ? task.eval : task.train;
}

/// Builds the preview of a downloaded task, which has no file of the user's to show.
data::Preview preview_of(const data::Dataset& dataset) {
    data::Preview preview{.format = dataset.format, .column_names = dataset.text_columns};
    preview.column_names.push_back(dataset.label_column.value_or(""));
    for (std::size_t index = 0; index < std::min(preview_rows, dataset.examples.size()); ++index) {
        const auto& example = dataset.examples[index];
        auto& row = preview.rows.emplace_back(1, example.text);
        if (dataset.paired()) {
            row.push_back(example.text_pair.value_or(""));
        }
        row.push_back(example.label.value_or(""));
    }
    return preview;
}

void describe_retrieval(const data::RetrievalSet& set, TaskFindings& findings) {
    if (set.text_columns.empty() || !findings.preview) {
        findings.preview = data::Preview{.format = set.format, .column_names = {"query", "document"}};
        findings.path.clear();
        for (const auto& query : set.queries | std::views::take(preview_rows)) {
            const auto best = std::ranges::max(query.judgements, {}, &spec::Judgement::grade);
            findings.preview->rows.push_back({query.text, set.documents[best.document]});
        }
    }
    findings.preview->text_columns = set.text_columns.empty() ? findings.preview->column_names : set.text_columns;
    findings.preview->label_column = set.grade_column;
    findings.preview->problem.clear();
    findings.overview = {{"Queries", "", std::to_string(set.queries.size())},
                         {"Documents", "", std::to_string(set.documents.size())}};
}

void describe_search(const study::TaskData& task, TaskFindings& findings, const Progress& progress) {
    if (const auto& set = (task.train ? task.train : task.eval)->search) {
        describe_retrieval(*set, findings);
    } else if (!findings.preview) {
        findings.preview = preview_of(task.train->dataset);
    }
    study::RowFiles files;
    const auto draw = study::draw_rows(task, files, progress).front();
    const store::Split& eval = draw.splits.at(spec::eval_split);
    std::set<std::int64_t> queries;
    std::size_t negatives = 0;
    for (const store::Row& row : files.rows(draw.train)) {
        queries.insert(row.row);
        negatives += row.negatives.size();
    }
    findings.overview = {{"Queries", std::to_string(queries.size()), std::to_string(eval.rows.count)},
                         {"Pairs", std::to_string(draw.train.count), ""},
                         {"Hard negatives", std::to_string(negatives), ""},
                         {"Documents searched", "", std::to_string(eval.documents.count)}};
}

/// Returns the shortest length of a grid, since that truncates most. The form's field reports an invalid value.
std::size_t max_length_of(const study::StudyFile& reading, const spec::ModelConfig& model) {
    const auto parameters = spec::training_parameters(model);
    const auto& parameter = spec::find_parameter(parameters, "max_length");
    std::vector<std::int64_t> lengths;
    if (reading.training.contains(parameter.name)) {
        for (const auto& value : reading.training.at(parameter.name)) {
            if (const auto* length = std::get_if<std::int64_t>(&value); length != nullptr && *length > 0) {
                lengths.push_back(*length);
            }
        }
    }
    return lengths.empty() ? std::get<std::int64_t>(parameter.default_value) : std::ranges::min(lengths);
}

std::vector<data::Example> examples_in(const std::vector<store::Row>& rows) {
    std::vector<data::Example> examples;
    examples.reserve(rows.size());
    for (const auto& row : rows) {
        examples.push_back({row.text, row.text_pair, row.label});
    }
    return examples;
}

text::Overview overview_of(const study::TaskData& task, const text::Tokenizer* tokenizer, std::size_t max_length,
                           const Progress& progress) {
    const auto& kind = task.kind->name;
    if (task.entry.eval_fraction || (task.entry.drop_duplicates && task.train)) {
        study::RowFiles files;
        const auto draw = study::draw_rows(task, files, progress).front();
        return text::make_overview(examples_in(files.rows(draw.train)),
                                   examples_in(files.rows(draw.splits.at(spec::eval_split).rows)), tokenizer,
                                   max_length, progress, kind);
    }
    const auto& eval = task.eval->dataset.examples;
    return task.train ? text::make_overview(task.train->dataset.examples, eval, tokenizer, max_length, progress, kind)
                      : text::make_overview(eval, {}, tokenizer, max_length, progress, kind);
}

/// With `first_is_eval`, the overview's only split is the evaluation set.
std::vector<OverviewLine> side_by_side(const text::Overview& overview, bool first_is_eval) {
    std::vector<OverviewLine> lines;
    const auto add = [&](const text::SplitOverview& split, std::string OverviewLine::* side) {
        for (const auto& [caption, value] : text::overview_lines({.train = split})) {
            const auto line = std::ranges::find(lines, caption, &OverviewLine::caption);
            (line == lines.end() ? lines.emplace_back(OverviewLine{caption}) : *line).*side = value;
        }
    };
    add(overview.train, first_is_eval ? &OverviewLine::eval : &OverviewLine::train);
    if (overview.eval) {
        add(*overview.eval, &OverviewLine::eval);
        const auto [caption, overlap] = text::overview_lines(overview).back();
        lines.push_back({caption, "", overlap});
    }
    return lines;
}

} // namespace

study::StudyFile reading_study(const study::StudyFile& study, const study::TaskEntry& task) {
    study::TaskEntry entry{.name = task.name,
                           .kind = task.kind,
                           .train = task.train,
                           .eval = task.eval,
                           .columns = task.columns,
                           .label_map = task.label_map,
                           .eval_fraction = task.eval_fraction,
                           .group_by = task.group_by,
                           .drop_duplicates = task.drop_duplicates,
                           .breakdown = task.breakdown,
                           .fine_tune = task.fine_tune,
                           .corpus_size = task.corpus_size};
    if (task.eval_fraction || task.drop_duplicates) {
        entry.train_size = {0};
        entry.data_seed = {task.data_seed.empty() ? 0 : task.data_seed.front()};
    }
    study::StudyFile reading{.data_folder = study.data_folder, .tasks = {entry}};
    reading.probe = study.probe;
    if (!study::is_probed(study, task)) {
        reading.probe_train_size = 0;
    }
    for (const auto* training : {&study.training, &task.training}) {
        if (training->contains("max_length")) {
            reading.training["max_length"] = training->at("max_length");
        }
    }
    return reading;
}

TaskFindings preview_task(const study::StudyFile& reading) {
    TaskFindings findings{.fine_tune = reading.tasks.front().fine_tune};
    try {
        findings.path = file_to_preview(reading);
        findings.proposed_kind = study::proposed_kind(reading.tasks.front());
        if (!findings.path.empty() && !data::find_beir_files(findings.path)) {
            const auto task = study::completed_task(reading, reading.tasks.front(), {});
            auto columns = task.columns;
            columns.from_study = true;
            columns.kind = study::draws_pairs_from_classes(task) ? "" : study::kind_of(task).name;
            findings.preview = data::preview_dataset(findings.path, columns, preview_rows);
        }
    } catch (const InputError& error) {
        findings.error = error.what();
    }
    return findings;
}

TaskFindings survey_task(const study::StudyFile& reading, TaskFindings previewed, const study::PlannedModel* model,
                         const Progress& progress) {
    auto findings = std::move(previewed);
    try {
        const auto task = study::read_tasks(reading, progress).front();
        findings.kind = study::is_scored_from_vectors(task) && !task.retrieval ? "similarity" : task.kind->name;
        findings.error.clear();
        if (task.retrieval) {
            findings.metric = task.metric;
            describe_retrieval(*task.retrieval, findings);
            return findings;
        }
        if (task.kind->has(spec::Capability::documents)) {
            findings.metric = task.metric;
            describe_search(task, findings, progress);
            return findings;
        }
        const auto& dataset = (task.train ? task.train : task.eval)->dataset;
        if (!findings.preview) {
            findings.preview = preview_of(dataset);
        }
        // The catalogue's columns may differ from those that the preview guessed.
        findings.preview->text_columns = dataset.text_columns;
        findings.preview->label_column = dataset.label_column;
        findings.labels =
            task.kind->has(spec::Capability::class_labels) ? task.label_names() : std::vector<std::string>();
        findings.metric = task.metric;
        const auto max_length = max_length_of(reading, model == nullptr ? spec::ModelConfig()
                                                       : task.kind->has(spec::Capability::scored_from_vectors)
                                                           ? spec::as_embedding_model(model->config)
                                                           : model->config);
        findings.overview = side_by_side(
            overview_of(task, model != nullptr ? &model->tokenizer : nullptr, max_length, progress), !task.train);
    } catch (const InputError& error) {
        findings.error = error.what();
    }
    return findings;
}

} // namespace eigenscope::launch
