#pragma once

#include "core/hub/model.hpp"
#include "core/spec/model_config.hpp"
#include "core/store/run_plan.hpp"
#include "core/study/tasks/task_data.hpp"
#include "core/text/tokenizer.hpp"

namespace eigenscope::study {

/// A model of the study, with the files that planning needs on disk.
struct PlannedModel {
    /// Its hash is empty until `fetch_weights`.
    store::ModelRef reference;
    std::string revision;
    spec::ModelConfig config;
    text::Tokenizer tokenizer;
    /// For an adapter: the user's folders that hold it and its base model.
    std::vector<std::filesystem::path> joined;
    /// The general set and the study's other retention tasks, as this model reads them.
    std::map<std::string, store::RetentionTask> retention;
};

/// Fetches the configuration and tokeniser only, so that a mistake in the study shows before the long download.
PlannedModel open_model(const std::string& name, const Progress& progress);
void fetch_weights(PlannedModel& model, const Progress& progress);

/// Turns settings off where they change nothing, so that such a run has one id. An embedding model gets the pooling
/// that its checkpoint compares texts by.
spec::Values settings_in_effect(spec::Values training, const PlannedModel& model, const analysis::TaskKind& kind);

/// Applies `head_start` to one run's settings. A linear start brings its own learning rate, unless one is stated. A run
/// that trains no new head gets "transformers", so that the key does not change its id.
void settle_head_start(spec::Values& training, bool trains_new_head);

struct Head {
    bool kept = false;
    /// For each output, the index of the task's label that it stands for, or −1 for none.
    std::vector<int> labels;
    /// The task's name for each output, or the checkpoint's where the task has none.
    std::vector<std::string> names;
    /// A note for the user on whether the head is kept.
    std::string note;
};

/// Keeps a checkpoint's head only where its outputs are known by name. `own_labels` is empty if it has no head, and
/// `head_labels` is the user's name for each output. If the head does not fit and the run does not train, it throws
/// InputError.
Head choose_head(const std::vector<std::string>& own_labels, const std::vector<std::string>& head_labels,
                 const LabelledData& task, bool trains);

} // namespace eigenscope::study
