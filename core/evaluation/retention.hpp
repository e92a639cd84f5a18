#pragma once

#include "core/evaluation/evaluation.hpp"

// Retention: how well the model still does what it was not fine-tuned on.
namespace eigenscope::evaluation {

inline const std::string neighbours_kept = "neighbours_kept";

/// One key, of the last step, for each thing that the run's model must still do: the user's similarity and retrieval
/// tasks, the tasks that it is probed on, and then the general set. `probe_metrics` is the study's.
std::vector<store::ValueKey> retention_keys(const store::RunPlan& run,
                                            const std::map<std::string, std::string>& probe_metrics);
/// Judges each probe by the usual metric, for a run that is seen without its study.
std::vector<store::ValueKey> retention_keys(const store::RunPlan& run);

/// What a model that ignored the texts would score on a key of `retention_keys`, as a fraction.
double chance_level(const store::Workspace& workspace, const store::RunPlan& run, const store::ValueKey& key);

/// The variant of a retention value on the path back to the pre-trained weights, such as "mix_0.6".
std::string mix_variant(double mix);
/// Returns nothing for any other variant.
std::optional<double> mix_of(std::string_view variant);
/// What precedes the name of a value of that variant, such as "mix_0.6_" or "trained_".
std::string variant_prefix(const std::string& variant);

/// Each row's first text, and then each row's second text or each document, with their prompts.
std::vector<std::string> retention_texts(const store::Workspace& workspace, const store::RetentionTask& task);

/// A rough count of the tokens in a text, for deciding what is cheap.
double approximate_tokens(std::size_t bytes, int max_length);
double approximate_tokens(const store::Workspace& workspace, const store::RetentionTask& task);

/// Scores one of the run's retention tasks after step 0, which must have been evaluated.
store::Scores score_retention(const store::Workspace& workspace, const store::RunPlan& run, const std::string& set,
                              const Embedder& embedder, const Progress& progress);

/// The stored values of a retention task at step 0 or `store::last_step`.
store::Scores stored_retention(const store::RunRecord& run, const std::string& set, int step);

} // namespace eigenscope::evaluation
