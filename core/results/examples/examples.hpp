#pragma once

#include "core/results/examples/text_groups.hpp"
#include "core/results/recipes/figure_spec.hpp"
#include "core/spec/splits.hpp"

namespace eigenscope::results {

/// One run's predictions for a split's examples at one step. Each list has an entry for every example.
struct RunPredictions {
    enum class Outcome { unknown, right, wrong };

    std::string run_label;
    /// A prediction is empty if the snapshot did not score the example.
    std::vector<std::string> predictions;
    std::vector<double> confidences;
    /// Every outcome is unknown in regression, where a prediction is neither right nor wrong.
    std::vector<Outcome> outcomes;
    /// Each example's error as the kind of task defines it, or NaN if there is none.
    std::vector<double> errors;
    std::int64_t seed = 0;
    std::string run;
    /// In retrieval, how far each query's nDCG@10 has risen since step 0. The list is empty for other tasks.
    std::vector<double> gains;
};

/// The predictions of the ticked runs of one method and setting.
struct MethodPredictions {
    std::string label;
    std::vector<RunPredictions> seeds;

    int count(std::size_t example, RunPredictions::Outcome outcome) const;
    /// The example's mean error over the seeds that scored it.
    double mean_error(std::size_t example) const;
};

/// A split's rows, and the runs' predictions for them.
struct Examples {
    std::string split;
    std::shared_ptr<const std::vector<store::Row>> rows = std::make_shared<std::vector<store::Row>>();
    const analysis::TaskKind* kind = &analysis::find_task_kind({});
    /// The predictions of the runs that the maps show.
    std::vector<RunPredictions> verdicts;
    /// The predictions of every ticked run that has scored the rows, by method.
    std::vector<MethodPredictions> methods;
    /// What changed on the first map of a tuned model, and that model's label. It is null if there is no such map.
    std::shared_ptr<const TextChanges> changes;
    std::string changed_in;

    /// A row's class, or the labels of a multi-label row. The list is empty in regression.
    std::vector<std::string> named_labels(const store::Row& row) const;
    /// The label for display. A query's is its class, or else the number of its answers.
    std::string label_words(const store::Row& row) const;
    /// The mean of the query's gain over the runs in `methods` that have one, or else 0.
    double mean_gain(std::size_t example) const;
    /// The number of runs in `methods` that have this outcome on the example.
    int count(std::size_t example, RunPredictions::Outcome outcome) const;
};

/// For each example, 1 if `first` has the smaller error, -1 if `second` has, and otherwise 0.
std::vector<int> lead_of(const RunPredictions& first, const RunPredictions& second);

/// The two methods' runs that have the same seed, in pairs. A seed that only one method has is left out.
std::vector<std::pair<const RunPredictions*, const RunPredictions*>> paired_by_seed(const MethodPredictions& first,
                                                                                    const MethodPredictions& second);

/// For each example, the sum of `lead_of` over those pairs.
std::vector<int> lead_in_seeds(const MethodPredictions& first, const MethodPredictions& second);

/// The examples by label and then by prediction. An example is listed once for each seed that gave that prediction.
using Confusion = std::map<std::string, std::map<std::string, std::vector<std::int64_t>>>;
Confusion confusion_of(const std::vector<store::Row>& rows, const MethodPredictions& method);

// Call the functions below on a worker thread.

/// Reads the split's rows, the predictions behind the maps that show it, and the ticked runs' predictions at `step`.
Examples read_examples(const Source& source, const std::vector<PanelSpec>& maps, const spec::SplitName& split, int step,
                       const Progress& progress = {});

/// The examples listed, with their coordinates on each of the maps that has them.
std::string examples_csv(const Examples& examples, const std::vector<std::int64_t>& listed, const Figure& maps);

struct FoundDocument {
    std::string text;
    bool is_relevant = false;
};

/// The first results of a query at `address`. The list is empty if that snapshot has not searched the corpus.
std::vector<FoundDocument> found_documents(const Source& source, const VectorAddress& address, std::int64_t example);

/// Both texts of a pair, on one line.
std::string example_text(const store::Row& row);

} // namespace eigenscope::results
