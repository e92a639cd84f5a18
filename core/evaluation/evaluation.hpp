#pragma once

#include "core/base/progress.hpp"
#include "core/evaluation/model.hpp"
#include "core/spec/pooling.hpp"
#include "core/store/predictions.hpp"
#include "core/store/scoring.hpp"

// An evaluation gives named values of a run's model, beyond the task's own scores. Each file of this folder that
// list.inc names declares one.
namespace eigenscope::evaluation {

/// What an evaluation is given at one step.
struct Inputs {
    const store::Workspace& workspace;
    const store::RunRecord& run;
    /// 0, or `store::last_step`.
    int step;
    /// The vectors, labels and predictions of all rows of each split.
    const store::Snapshot& snapshot;
    /// Null for a recorded run, whose weights another program has.
    Model* model;
    Progress progress;
    /// A recorded run may have this without a model.
    const FrozenEncoder* embedder = model;

    const store::TaskSettings& task() const { return run.configuration.task; }
    spec::Pooling head_pooling() const { return spec::pooling_named(run.configuration.head_pooling); }
    /// Reads the labels of rows that are not in the snapshot.
    spec::Labels labels(const analysis::TaskKind& kind, const store::RowsRef& rows,
                        const std::vector<std::string>& names) const;
};

/// An evaluation's values on one set of rows.
struct Result {
    std::string set;
    /// By metric or declared quantity.
    store::Scores values;
    std::string variant;
    /// Optional. With each row's result, differences between methods are tested row by row.
    store::Predictions rows;
    /// Optional. The values are then stored as a variant of that other evaluation, as retention is along a path.
    std::string evaluation;
};

enum class Needs { snapshot, embedder, model, model_to_change };
/// What the names of an evaluation's sets refer to.
enum class Sets { splits, other_tasks, retention_tasks };

/// A set of rows that an evaluation scored.
struct ScoredSet {
    const store::Split& split;
    const analysis::TaskKind& kind;
};

struct Evaluation {
    /// In stored values and in file names.
    std::string name;
    /// How `eigenscope values` names a value. {quantity} stands for a metric or one of `quantities`.
    std::string value_names;
    std::string meaning;
    Needs needs = Needs::snapshot;
    Sets sets = Sets::splits;
    /// Whether the pre-trained model is evaluated too.
    bool before_training = false;
    /// Those of its quantities that are not metrics.
    std::vector<analysis::QuantityInfo> quantities;
    /// Whether those are measured on a split's probe rows, and not on all of its rows.
    bool quantities_on_probe_rows = false;
    /// Whether the run's settings ask for it.
    bool (*applies)(const store::RunRecord&) = [](const store::RunRecord&) { return true; };
    std::vector<Result> (*compute)(const Inputs&);
    /// Optional: how a variant is written for {variant} in `value_names`.
    std::string (*variant_text)(const std::string&) = [](const std::string& variant) { return variant; };

    std::string name_of(const store::ValueKey& key) const;
    /// Throws InputError if the run has no such set.
    ScoredSet set_of(const store::RunPlan& run, const std::string& set) const;
    const analysis::QuantityInfo& quantity(const std::string& quantity_name) const;
    bool is_on_probe_rows(const std::string& quantity_name) const;
    /// The number of rows that a value was measured on.
    std::size_t rows_of(const store::RunRecord& run, const store::ValueKey& key) const;
};

/// In the order in which they run.
const std::vector<Evaluation>& evaluations();
/// Throws InputError, which suggests the closest name, if there is no such evaluation.
const Evaluation& find_evaluation(std::string_view name);

/// Whether one of the run's evaluations changes its weights, which must then be saved before.
bool changes_weights(const store::RunRecord& run);

/// Runs each evaluation that applies, puts its values into the record, and writes each row's results into the run's
/// folder.
void evaluate(store::RunRecord& record, const Inputs& inputs, std::span<const Evaluation> declared = evaluations());

} // namespace eigenscope::evaluation
