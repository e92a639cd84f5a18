// Cosines between the label centres of a task's evaluation set and its challenge sets.

#include "core/analysis/measures/centres.hpp"
#include "core/analysis/stats/statistics.hpp"
#include "core/results/tables/run_table.hpp"
#include "core/spec/splits.hpp"
#include "core/store/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

/// More labels than this make more pairs than anyone reads.
constexpr std::size_t most_centres = 12;

/// Two centres, as rows of the evaluation set's centres followed by the further split's.
struct Pair {
    std::size_t first;
    std::size_t second;
    bool centred;
    std::string name;
    /// A name such as "entailment in eval and hans" if both centres have the same label, and otherwise `name`.
    std::string short_name;
    /// Whether it asks the paper's question: how close the further split's labels lie to a label that both sets have.
    bool telling;
    /// Whether the pair gets a figure. With many labels, only the two centres of the same label do.
    bool plotted;

    std::string kind() const { return centred ? "centred" : "raw"; }
};

/// One condition's evaluation set beside one of its further splits.
class Comparison {
public:
    Comparison(const RunTable& run_table, std::size_t condition, const spec::SplitName& split) {
        for (const auto& member : run_table.runs(condition)) {
            if (member.has_split(split)) {
                const auto& splits = member.run().configuration.task.splits;
                if (pairs_.empty()) {
                    list_pairs(splits.at(spec::eval_split).label_names, split, splits.at(split).label_names);
                }
                run_table.try_reading(
                    [&] { read_centres(run_table.workspace().run(member.run().id), member.run().id, split); });
            }
        }
    }

    const std::vector<Pair>& pairs() const { return pairs_; }

    /// The steps at which every run has centres of the same rows.
    std::vector<int> steps(const RunList& runs) const {
        const auto rows_of = [](const Member& member) {
            return member.run().configuration.task.splits.at(spec::eval_split).probe_rows;
        };
        const bool same_rows = std::ranges::adjacent_find(runs, std::not_equal_to(), rows_of) == runs.end();
        std::vector<int> steps;
        for (const int step : runs.empty() ? std::vector<int>() : runs.front().stored.snapshots) {
            const auto has_centres = [&](const Member& member) {
                // Between the first and the last step, centres are computed from the probe rows.
                return centres_.contains({member.run().id, step}) &&
                       (same_rows || step == 0 || step == member.run().total_steps);
            };
            if (std::ranges::all_of(runs, has_centres)) {
                steps.push_back(step);
            }
        }
        return steps;
    }

    /// The cosine between the pair's centres at `step`, or by default at the run's last step.
    Statistic cosine(const Pair& pair, std::optional<int> step = std::nullopt) const {
        const auto read = [this, pair, step](const Member& member) {
            const auto found = centres_.find({member.run().id, step.value_or(member.run().total_steps)});
            if (found == centres_.end()) {
                return store::undefined;
            }
            const auto centres = pair.centred ? analysis::centred_rows(found->second) : found->second;
            return analysis::cosine(centres.row(pair.first), centres.row(pair.second));
        };
        return {.read = read, .better = Better::neither, .decimals = 4};
    }

private:
    void list_pairs(const std::vector<std::string>& own, const spec::SplitName& split,
                    const std::vector<std::string>& further) {
        const auto count = own.size() + further.size();
        const auto label = [&](std::size_t row) { return row < own.size() ? own[row] : further[row - own.size()]; };
        const auto name = [&](std::size_t row) {
            return (row < own.size() ? spec::eval_split : split) + ' ' + label(row);
        };
        for (const bool centred : {false, true}) {
            for (std::size_t first = 0; first < count && count <= most_centres; ++first) {
                for (std::size_t second = first + 1; second < count; ++second) {
                    const bool telling = second >= own.size() && std::ranges::count(further, label(first)) > 0;
                    const auto whole = name(first) + " with " + name(second);
                    const auto brief = label(first) == label(second) ? label(first) + " in eval and " + split : whole;
                    pairs_.push_back({first, second, centred, whole, brief, telling,
                                      further.size() <= 2 || label(first) == label(second)});
                }
            }
        }
    }

    void read_centres(const store::RunFolder& folder, const std::string& id, const spec::SplitName& split) {
        for (const int step : pairs_.empty() ? std::vector<int>() : folder.snapshot_steps()) {
            auto by_split = store::read_label_centres(folder.snapshot_path(step));
            if (by_split.contains(split) && by_split.contains(spec::eval_split)) {
                auto& stacked = centres_[{id, step}] = by_split[spec::eval_split];
                std::ranges::copy(by_split[split].values, std::back_inserter(stacked.values));
                stacked.rows += by_split[split].rows;
            }
        }
    }

    std::vector<Pair> pairs_;
    /// The stacked centres of both splits, by run id and step.
    std::map<std::pair<std::string, int>, Matrix> centres_;
};

/// Each encoder's cosine and its accuracy on the further split, by task, pair and kind.
struct Encoders {
    std::vector<double> cosines;
    std::vector<double> accuracies;
    std::vector<std::string> runs;
};
using EncodersByPair = std::map<std::array<std::string, 3>, Encoders>;

void add_points(const RunTable& run_table, std::size_t condition, const spec::SplitName& split, const Statistic& cosine,
                Encoders& encoders) {
    const auto accuracy = [&](const Member& member) { return member.run().score(split, "accuracy"); };
    for (const auto& series : run_table.series()) {
        const auto similarity = run_table.cell(condition, series, cosine);
        if (const auto score = run_table.cell(condition, series, {accuracy}); similarity.count > 0 && score.count > 0) {
            encoders.cosines.push_back(similarity.value);
            encoders.accuracies.push_back(score.value);
            std::ranges::copy(score.runs, std::back_inserter(encoders.runs));
        }
    }
}

Table correlations(const EncodersByPair& by_pair) {
    Table table{
        .name = "similarity-correlation",
        .title = "Similarity against accuracy",
        .caption =
            "Spearman's correlation between a pair's cosine and the accuracy on the further split, across the study's "
            "models and methods, each averaged over its seeds. p is two-sided, and exact for up to nine encoders.",
        .columns = {"Task", "Centres", "Cosine", "Encoders", "Spearman", "p"},
        .label_columns = 4};
    for (const auto& [key, encoders] : by_pair) {
        const auto correlation = analysis::spearman(encoders.cosines, encoders.accuracies);
        table.rows.push_back({{.words = key[0]},
                              {.words = key[2]},
                              {.words = key[1]},
                              {.words = std::to_string(encoders.cosines.size())},
                              {.value = correlation.coefficient, .decimals = 4, .runs = encoders.runs},
                              {.value = correlation.p_value, .decimals = 4}});
    }
    return table;
}

void add_similarity_curve(const RunTable& run_table, std::size_t condition, const Comparison& comparison,
                          const Pair& pair, Table& table, std::vector<Plot>& plots) {
    const auto subject =
        pair.short_name + (run_table.conditions().size() > 1 ? ", " + run_table.phrase(condition, true) : "");
    Plot plot{.name = fmt::format("similarity-{}", plots.size() + 1),
              .title = "Similarity: " + subject,
              .subject = subject,
              .x_label = "Step",
              .y_label = "Cosine between centres"};
    for (const auto& series : run_table.series()) {
        PlotSeries line{.label = series};
        for (const int step : comparison.steps(run_table.runs(condition, series))) {
            const auto cell = run_table.cell(condition, series, comparison.cosine(pair, step));
            table.rows.push_back(row_of(run_table.labels(condition, true), {{.words = pair.name},
                                                                            {.words = pair.kind()},
                                                                            {.words = series},
                                                                            {.words = std::to_string(step)},
                                                                            cell}));
            line.x.push_back(step);
            line.y.push_back(cell.value);
            line.spread.push_back(cell.deviation);
        }
        if (line.x.size() > 1) {
            plot.series.push_back(std::move(line));
        }
    }
    if (pair.plotted && !pair.centred && !plot.series.empty()) {
        plots.push_back(std::move(plot));
    }
}

} // namespace

void add_similarity_tables(const RunTable& run_table, Results& results) {
    const std::string caption =
        fmt::format("Cosine between the means of two labels' top-layer [CLS] vectors: {}. For the centred cosine, the "
                    "mean of both sets' centres is subtracted first.",
                    cell_legend);
    auto at_end = run_table.table({.name = "similarity", .title = "Similarity of label centres", .caption = caption},
                                  true, {"Centres", "Cosine"}, run_table.series());
    auto by_step = run_table.table({.name = "similarity-by-step",
                                    .title = "Similarity of label centres over training",
                                    .caption = caption + " Between the first and the last step, centres are computed "
                                                         "from the probe rows, and are left out if the seeds have "
                                                         "different probe rows."},
                                   true, {"Centres", "Cosine", "Method", "Step"}, {"Value"});
    EncodersByPair by_pair;
    std::vector<Plot> plots;
    for (const auto condition : run_table.conditions()) {
        if (!run_table.kind(condition).has(spec::Capability::class_labels)) {
            continue;
        }
        const auto splits = run_table.splits(condition);
        for (const auto& split : std::span(splits).subspan(1)) {
            const Comparison comparison(run_table, condition, split);
            for (const auto& pair : comparison.pairs()) {
                at_end.rows.push_back(run_table.row(condition, {pair.name, pair.kind()}, comparison.cosine(pair)));
                if (pair.telling) {
                    add_points(run_table, condition, split, comparison.cosine(pair),
                               by_pair[{run_table.study().conditions[condition].task, pair.kind(), pair.name}]);
                    add_similarity_curve(run_table, condition, comparison, pair, by_step, plots);
                }
            }
        }
    }
    results.tables.push_back(std::move(at_end));
    results.tables.push_back(correlations(by_pair));
    results.tables.push_back(std::move(by_step));
    std::ranges::move(plots, std::back_inserter(results.plots));
}

} // namespace eigenscope::results
