#pragma once

#include "core/spec/model_config.hpp"
#include "core/spec/sentence_model.hpp"
#include "core/study/tasks/task_rows.hpp"

// The retention tasks that are scored from vectors, as runs store them.
namespace eigenscope::study {

/// Whether the task is not fine-tuned on, and is a similarity or retrieval task or a regression on pairs.
bool is_scored_from_vectors(const TaskData& task);

/// A retention task's rows, which are the same for every model.
struct RetentionRows {
    /// Only the kind, metric and rows are set.
    store::RetentionTask task;
    /// What the study states, which takes the place of the checkpoint's own settings.
    std::optional<std::string> query_prompt;
    std::optional<std::string> document_prompt;
    std::optional<spec::Value> max_length;
};

/// Throws InputError for rows that cannot be scored.
RetentionRows draw_retention_rows(const TaskData& task, RowFiles& files);

/// `set` is `store::general_set` or `store::general_holdout_set`.
RetentionRows general_rows(const std::string& set, RowFiles& files);

/// The queries and documents of the general set, as a TSV file with the columns `text` and `subject`.
std::string general_texts_table();

/// How the checkpoint embeds the texts of a search, or else of scored pairs. A stated prompt replaces its own.
store::Embedding embedding_of(const spec::SentenceModel& model, const spec::ModelConfig& config, bool searches,
                              const std::optional<std::string>& query_prompt,
                              const std::optional<std::string>& document_prompt);

/// The task with the pooling, prompts, normalisation and length that the checkpoint in `folder` is used with. Notes the
/// parts of the checkpoint that are not applied.
store::RetentionTask for_checkpoint(const RetentionRows& rows, const std::filesystem::path& folder,
                                    const spec::ModelConfig& config, const Progress& progress);

/// Gives a run that was not planned with it the general set, and stores that set's rows in the workspace.
void add_general_set(const store::Workspace& workspace, store::RunConfiguration& run, const Progress& progress);

} // namespace eigenscope::study
