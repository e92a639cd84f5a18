#pragma once

// The runs and statistics from which all result tables are made.

#include "core/results/query/query.hpp"
#include "core/results/statistics/cells.hpp"
#include "core/results/statistics/left_out_measures.hpp"
#include "core/spec/splits.hpp"
#include "core/store/workspace.hpp"

#include <functional>
#include <set>
#include <span>

namespace eigenscope::results {

using RunList = std::vector<Member>;
/// Reads one number from a run, or NaN if the run has none.
using Reading = std::function<double(const Member&)>;

enum class Included { all_runs, successful_runs };
enum class Stage { pretrained, tuned };

/// What one run's score was computed from.
struct ScoredRows {
    /// The predictions are empty if they were not stored.
    std::shared_ptr<const store::Predictions> predictions;
    const analysis::TaskKind& kind;
    /// The positive class, as in store::Split.
    int positive;
};

/// A quantity to tabulate.
struct Statistic {
    Reading read;
    Included included = Included::all_runs;
    Better better = Better::higher;
    int decimals = 1;
    /// Names a score's metric, which then decides the unit, the direction and the decimals.
    std::function<std::string(const Member&)> metric;
    /// Reads a score's labels and predictions from files.
    std::function<ScoredRows(SnapshotCache&, const Member&)> scored_rows;
    /// Gives a score's sampling variance where some runs lack their predictions; see CellPart.
    Reading unpaired_row_variance;
    /// Whether the score is on the rows that the run's checkpoint was chosen on.
    std::function<bool(const Member&)> is_biased;
    /// Reads a measure's jackknife values from files, one for each group of rows left out. Empty if they are
    /// unavailable.
    std::function<std::vector<double>(const Member&)> without_groups;
};

/// Converts a measure to the unit that `quantity` is shown in.
Statistic shown_as(const analysis::QuantityInfo& quantity, Statistic measure);

inline constexpr std::string_view cell_legend = "mean ± SD over seeds, with the number of runs in brackets";

/// The score on a split, in the unit that it is shown in. An empty `metric` means the task's metric.
Statistic score_on(const spec::SplitName& split, Included included = Included::all_runs,
                   const std::string& metric = {});

/// The score on the evaluation rows by a metric in per cent, so that it can be averaged over tasks.
Statistic per_cent_score(Included included = Included::all_runs);

/// A value of an evaluation, in the unit that it is shown in, for a row in which no method is marked as the best.
Statistic evaluated(const store::ValueKey& key, int decimals = 1);

/// A score of an evaluation. Differences in it are tested row by row if the rows' results were stored.
Statistic evaluated_score(const store::ValueKey& key);

/// A probe's score on another task, by that task's metric. The variant "trained" is the trained linear layer.
inline Statistic transfer_on(const std::string& task, const std::string& metric, Stage stage,
                             const std::string& variant = {}) {
    return evaluated_score({"transfer", variant, task, stage == Stage::tuned ? last_step : 0, metric});
}

/// A study's finished, reported runs by condition and series.
class RunTable {
public:
    /// Collects the selected study's runs. `stop` cancels the significance tests of measures, which are slow.
    explicit RunTable(Source source, std::stop_token stop = {});

    const Source& source() const { return source_; }
    const store::Workspace& workspace() const { return source_.cache->workspace(); }
    const store::StudyRecord& study() const { return study_; }
    const std::stop_token& stop() const { return stop_; }
    /// The indices of the conditions that have a finished run, in the study's order.
    const std::vector<std::size_t>& conditions() const { return conditions_; }
    const std::vector<std::string>& series() const { return series_; }
    /// Conditions that differ only in the task, to be averaged or ranked together.
    std::vector<std::vector<std::size_t>> task_groups() const;

    /// Whether there are several series, and several conditions to rank them over.
    bool compares_over_tasks() const { return series_.size() > 1 && conditions_.size() > 1; }

    const analysis::TaskKind& kind(std::size_t condition) const;
    /// The pooling that the condition's measures use; see `head_pooling_of`.
    spec::Pooling pooling(std::size_t condition) const { return poolings_.at(condition); }
    /// The pooling of all conditions in words for a caption, such as "[CLS]".
    std::string pooling_words() const;
    /// Returns `words`, which say that scores are in per cent, or an empty string if no task's metric is.
    std::string if_per_cent(std::string_view words) const;
    /// Sentences for a caption if a task's metric is not in per cent, and otherwise empty strings. The first says how
    /// to read that metric, and the second says which metric replaces it.
    std::string other_unit_note() const;
    std::string stand_in_note() const;
    /// The rows that the probe rows were drawn from, in words for a caption, such as "evaluation rows".
    std::string probed_rows_words() const;
    /// Whether the runs stand for files of embeddings that were opened.
    bool is_of_embeddings() const;
    /// Compared models have no seeds to test a difference over.
    bool has_tests() const { return !is_comparison(); }
    bool is_comparison() const { return results::is_comparison(*source_.contents, source_.selection); }

    /// The condition's splits: "eval", and then the further splits.
    std::vector<std::string> splits(std::size_t condition) const;

    /// The condition's runs, of every series.
    RunList runs(std::size_t condition) const;
    /// A run that trained on all the condition's training rows, which a bias-only run does not.
    const store::RunRecord& fullest_run(std::size_t condition) const;
    /// One series' runs in the condition, by ascending seed.
    RunList runs(std::size_t condition, const std::string& series, Included included = Included::all_runs) const;
    /// The number of probe rows that the condition's measures use on the split. It is the study's number if any run can
    /// be measured on those rows, and otherwise the commonest number among the runs.
    std::size_t probe_rows(std::size_t condition, const spec::SplitName& split) const;
    /// A measure of the top layer, with the condition's `pooling`. It is NaN for a run that cannot be measured on the
    /// condition's probe rows.
    Statistic measure(const std::string& name, const spec::SplitName& split, Stage stage) const;
    /// The statistic's mean and standard deviation over the series' runs in the condition.
    Cell cell(std::size_t condition, const std::string& series, const Statistic& statistic) const;
    /// The run's score with each row left out in turn. It is empty if the rows' results were not stored.
    std::vector<double> scores_without_row(const Member& member, const Statistic& score) const;
    /// Which way the statistic is better in that condition.
    Better direction(std::size_t condition, const Statistic& statistic) const;
    /// One cell for each series, with the best marked.
    std::vector<Cell> cells(std::size_t condition, const Statistic& statistic) const;

    /// A table whose leading columns tell conditions apart, followed by `further_labels` and `results`.
    Table table(Table heading, bool by_task, const std::vector<std::string>& further_labels,
                const std::vector<std::string>& results) const;
    /// The leading cells of a row of such a table.
    std::vector<Cell> labels(std::size_t condition, bool by_task) const;
    /// A whole row of a table made with `by_task`: the labels, and then a result for each series.
    std::vector<Cell> row(std::size_t condition, const std::vector<std::string>& further_labels,
                          const Statistic& statistic) const;
    /// The leading cells in one phrase: "rte, 250 rows".
    std::string phrase(std::size_t condition, bool by_task) const;
    /// A table with a row for each condition and a column for each series.
    Table pivot(Table heading, const Statistic& statistic) const;

    /// Calls `read`, and adds any InputError to `problems()`, so that one damaged run does not spoil the rest.
    void try_reading(const std::function<void()>& read) const;
    const std::set<std::string>& problems() const { return problems_; }

private:
    std::vector<std::pair<std::string, std::string>> facets(const store::Condition& condition, bool by_task) const;

    /// Each run's jackknife values. Empty if any run's predictions or vectors cannot be read.
    std::vector<std::shared_ptr<const std::vector<double>>> values_without_rows(const RunList& members,
                                                                                const Statistic& statistic) const;
    std::vector<double> measure_without_groups(const Member& member, const analysis::Measure& measure,
                                               const spec::SplitName& split, Stage stage) const;
    /// The number of probe rows that the run can be measured on: the study's if possible, and otherwise the run's own.
    std::size_t measurable_rows(const Member& member, const spec::SplitName& split) const;

    Source source_;
    const store::StudyRecord& study_;
    std::stop_token stop_;
    std::map<std::pair<std::size_t, std::string>, RunList> runs_;
    std::vector<std::size_t> conditions_;
    std::vector<std::string> series_;
    std::map<std::size_t, spec::Pooling> poolings_;
    mutable std::map<std::pair<std::size_t, spec::SplitName>, std::size_t> probe_rows_;
    mutable std::map<std::pair<std::string, analysis::Basis>, LeftOutMeasures> left_out_;
    mutable std::set<std::string> problems_;
};

} // namespace eigenscope::results
