#pragma once

// What a model can still do after fine-tuning. docs/reference/findings.md gives the rules.

#include "core/results/statistics/estimate.hpp"
#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

/// One thing that the model must still do: a retention task, or the general set.
struct RetentionSet {
    enum class Kind { retrieval, similarity, probe };

    /// The tuned model's score, by the set's own metric.
    store::ValueKey key;
    Kind kind = Kind::retrieval;
    analysis::QuantityInfo metric;
    /// The run whose rows of the set are the ones compared.
    const store::RunRecord* measured_in = nullptr;
    /// The score at which nothing is kept, in the unit that is shown. For a probe it is the trivial baseline's.
    double floor = 0;
    /// Whether the pre-trained model is so far above chance that a loss could show.
    bool is_informative = false;
    /// Whether the set is one of those that `kept_share` averages.
    bool counts = false;

    bool is_general() const;
    /// A phrase such as "search on the general set" or "probing on sst2".
    std::string words() const;
    /// A column's title, such as "scifact (nDCG@10)".
    std::string title() const;
    /// The score in the unit that is shown. With a `mix`, it is that of the model on the path back.
    Statistic score(Stage stage, std::optional<double> mix = {}) const;
};

/// The sets that the condition's runs were scored on, with the user's tasks first.
std::vector<RetentionSet> retention_sets(const RunTable& run_table, std::size_t condition);

/// The share of the pre-trained model's score that a run kept, in per cent, averaged over the sets that count.
Statistic kept_share(const RunTable& run_table, std::vector<RetentionSet> sets, std::optional<double> mix = {});

/// What `kept_share` is a share of, to follow "the pre-trained model's".
std::string kept_words(const std::vector<RetentionSet>& sets);

/// The task's score of the model on the path back in which the tuned weights have the share `mix`. With a `quantity`,
/// it is that instead.
Statistic task_value_at_mix(const spec::SplitName& split, double mix, const std::string& quantity = {});

/// The mixes at which any of the runs' paths back were scored.
std::set<double> traced_mixes(const RunList& runs);

/// Whether the run has the weights and the settings to trace its path back from.
bool can_trace(const Source& source, const std::string& run);

/// Whether the study's grids were decided by `select_by = "retention"`.
bool chooses_by_retention(const store::StudyRecord& study);

/// One method's score on one set, before and after fine-tuning.
struct RetentionChange {
    RetentionSet set;
    Cell before;
    Cell after;
    Estimate change;

    /// A phrase such as "from 85.1 to 27.3".
    std::string from_to() const;
};

/// The changes on those of the sets that the series' runs were scored on.
std::vector<RetentionChange> retention_changes(const RunTable& run_table, std::size_t condition,
                                               const std::string& series, const std::vector<RetentionSet>& sets);

} // namespace eigenscope::results
