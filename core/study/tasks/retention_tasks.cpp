#include "core/study/tasks/retention_tasks.hpp"

#include "core/base/strings.hpp"
#include "core/hub/model_hash.hpp"
#include "core/spec/sentence_model.hpp"
#include "core/spec/training.hpp"
#include "core/study/tasks/search_rows.hpp"

#include <algorithm>

namespace eigenscope::resources {
extern const char* const general_set;
}

namespace eigenscope::study {
namespace {

store::RetentionTask stored_retrieval(const data::RetrievalSet& set, const std::string& metric, RowFiles& files) {
    return {.kind = spec::first_kind_with(spec::Capability::documents).name,
            .metric = metric,
            .eval = stored_search(set, files)};
}

store::RetentionTask stored_similarity(const TaskData& task, RowFiles& files) {
    const auto& kind = analysis::find_task_kind("similarity");
    if (!task.eval->dataset.paired()) {
        throw InputError(R"(similarity needs two texts in each row, but the only one is '{}'; name both with )"
                         R"(text = ["...", "..."])",
                         task.eval->dataset.text_columns.front());
    }
    const bool states_metric = std::ranges::count(kind.metrics, task.entry.metric, &analysis::QuantityInfo::name) > 0;
    store::RetentionTask stored{.kind = kind.name,
                                .metric = states_metric ? task.entry.metric : kind.metrics.front().name,
                                .eval = draw_evaluation_rows(task, files)};
    const auto& rows = files.rows(stored.eval.rows);
    if (std::ranges::count(rows, rows.front().label, &store::Row::label) == std::ssize(rows)) {
        throw InputError("every pair has the score {}, so there is no order to agree with", rows.front().label);
    }
    return stored;
}

} // namespace

bool is_scored_from_vectors(const TaskData& task) {
    using enum spec::Capability;
    return !task.entry.fine_tune &&
           (task.kind->has(scored_from_vectors) || (task.kind->has(numeric_labels) && task.eval->dataset.paired()));
}

RetentionRows draw_retention_rows(const TaskData& task, RowFiles& files) {
    const auto& entry = task.entry;
    RetentionRows rows{task.retrieval ? stored_retrieval(*task.retrieval, task.metric, files)
                                      : stored_similarity(task, files),
                       entry.query_prompt, entry.document_prompt};
    if (const auto lengths = entry.training.find("max_length"); lengths != entry.training.end()) {
        if (lengths->second.size() != 1) {
            throw InputError("a retention task is scored at one max_length; give a single number");
        }
        rows.max_length = lengths->second.front();
    }
    return rows;
}

RetentionRows general_rows(const std::string& set, RowFiles& files) {
    data::RetrievalSet pairs;
    for (const auto& line : split(resources::general_set, '\n')) {
        // The columns are split, subject, query and document.
        if (const auto cells = split(line, '\t'); cells.front() == (set == store::general_set ? "eval" : "holdout")) {
            pairs.queries.push_back({cells.at(2), {{.document = pairs.documents.size()}}});
            pairs.documents.push_back(cells.at(3));
        }
    }
    RetentionRows rows{stored_retrieval(pairs, "ndcg_10", files)};
    files.make_public(rows.task.eval.rows);
    files.make_public(rows.task.eval.documents);
    return rows;
}

std::string general_texts_table() {
    std::string table = "text\tsubject\n";
    for (const auto& line : split(resources::general_set, '\n')) {
        if (const auto cells = split(line, '\t'); cells.front() == "eval") {
            table += fmt::format("{1}\t{0}\n{2}\t{0}\n", cells.at(1), cells.at(2), cells.at(3));
        }
    }
    return table;
}

store::Embedding embedding_of(const spec::SentenceModel& model, const spec::ModelConfig& config, bool searches,
                              const std::optional<std::string>& query_prompt,
                              const std::optional<std::string>& document_prompt) {
    const std::string first = query_prompt.value_or(searches ? model.query_prompt : model.default_prompt);
    return {.query_prompt = first,
            .document_prompt = searches ? document_prompt.value_or(model.document_prompt) : first,
            .pooling = std::string(spec::pooling_name(model.pooling)),
            .normalised = model.normalised || !searches,
            .max_length = model.max_length,
            .modules = hub::sentence_modules_hash(model, config)};
}

store::RetentionTask for_checkpoint(const RetentionRows& rows, const std::filesystem::path& folder,
                                    const spec::ModelConfig& config, const Progress& progress) {
    const auto model = spec::read_sentence_model(folder, config);
    if (!model.left_out.empty()) {
        progress.note(fmt::format("Retention is measured without {}.", join(model.left_out, " or ")));
    }
    auto task = rows.task;
    static_cast<store::Embedding&>(task) =
        embedding_of(model, config, task.eval.documents.count > 0, rows.query_prompt, rows.document_prompt);
    if (rows.max_length) {
        const auto stated = spec::resolve(spec::training_parameters(config), {{"max_length", *rows.max_length}});
        task.max_length = spec::integer_of(stated, "max_length");
    }
    return task;
}

void add_general_set(const store::Workspace& workspace, store::RunConfiguration& run, const Progress& progress) {
    if (!run.task.retention.contains(store::general_set)) {
        RowFiles files;
        const auto rows = general_rows(store::general_set, files);
        run.task.retention[store::general_set] =
            for_checkpoint(rows, run.model.folder, spec::read_model_config(run.model.folder), progress);
        files.store_in(workspace);
    }
}

} // namespace eigenscope::study
