// Cosines between the label centres of a task's evaluation set and its challenge sets.

#include "core/analysis/measures/centres.hpp"
#include "core/analysis/stats/statistics.hpp"
#include "core/results/tables/table_group.hpp"
#include "core/spec/splits.hpp"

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
                run_table.try_reading([&] { read_centres(*run_table.source().cache, member, split); });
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

    void read_centres(SnapshotCache& cache, const Member& member, const spec::SplitName& split) {
        for (const int step : pairs_.empty() ? std::vector<int>() : member.stored.snapshots) {
            const auto by_split = cache.label_centres(member.run().id, step);
            if (by_split->contains(split) && by_split->contains(spec::eval_split)) {
                auto& stacked = centres_[{member.run().id, step}] = by_split->at(spec::eval_split);
                std::ranges::copy(by_split->at(split).values, std::back_inserter(stacked.values));
                stacked.rows += by_split->at(split).rows;
            }
        }
    }

    std::vector<Pair> pairs_;
    /// The stacked centres of both splits, by run id and step.
    std::map<std::pair<std::string, int>, Matrix> centres_;
};

/// Calls `use(condition, split, comparison, pair)` for every pair of centres.
template <typename Use>
void for_each_pair(const RunTable& run_table, const Use& use) {
    for (const auto condition : run_table.conditions()) {
        if (!run_table.kind(condition).has(spec::Capability::class_labels)) {
            continue;
        }
        const auto splits = run_table.splits(condition);
        for (const auto& split : std::span(splits).subspan(1)) {
            const Comparison comparison(run_table, condition, split);
            for (const auto& pair : comparison.pairs()) {
                use(condition, split, comparison, pair);
            }
        }
    }
}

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

Table correlations(const RunTable& run_table, Table table) {
    table.caption =
        "Spearman's correlation between a pair's cosine and the accuracy on the further split, across the study's "
        "models and methods, each averaged over its seeds. p is two-sided, and exact for up to nine encoders.";
    table.columns = {"Task", "Centres", "Cosine", "Encoders", "Spearman", "p"};
    table.label_columns = 4;
    EncodersByPair by_pair;
    for_each_pair(run_table,
                  [&](std::size_t condition, const auto& split, const Comparison& comparison, const Pair& pair) {
                      if (pair.telling) {
                          add_points(run_table, condition, split, comparison.cosine(pair),
                                     by_pair[{run_table.study().conditions[condition].task, pair.kind(), pair.name}]);
                      }
                  });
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
                          const Pair& pair, PlottedTable& plotted) {
    const auto subject =
        pair.short_name + (run_table.conditions().size() > 1 ? ", " + run_table.phrase(condition, true) : "");
    Panel panel{
        .title = subject, .note = "Similarity: " + subject, .x = step_axis(), .y = {.label = "Cosine between centres"}};
    for (const auto& series : run_table.series()) {
        Series line{.key = {series}};
        for (const int step : comparison.steps(run_table.runs(condition, series))) {
            const auto cell = run_table.cell(condition, series, comparison.cosine(pair, step));
            plotted.table.rows.push_back(row_of(run_table.labels(condition, true), {{.words = pair.name},
                                                                                    {.words = pair.kind()},
                                                                                    {.words = series},
                                                                                    {.words = std::to_string(step)},
                                                                                    cell}));
            add_point(line, step, cell);
        }
        if (line.x.size() > 1) {
            panel.series.push_back(std::move(line));
        }
    }
    if (pair.plotted && !pair.centred && !panel.series.empty()) {
        plotted.figures.push_back(
            {fmt::format("{}-{}", plotted.table.name, plotted.figures.size() + 1), std::move(panel)});
    }
}

std::string similarity_caption() {
    return fmt::format("Cosine between the means of two labels' top-layer [CLS] vectors: {}. For the centred cosine, "
                       "the mean of both sets' centres is subtracted first.",
                       cell_legend);
}

Table similarity_at_end(const RunTable& run_table, Table heading) {
    heading.caption = similarity_caption();
    auto table = run_table.table(std::move(heading), true, {"Centres", "Cosine"}, run_table.series());
    for_each_pair(run_table, [&](std::size_t condition, const auto&, const Comparison& comparison, const Pair& pair) {
        table.rows.push_back(run_table.row(condition, {pair.name, pair.kind()}, comparison.cosine(pair)));
    });
    return table;
}

PlottedTable similarity_by_step(const RunTable& run_table, Table heading) {
    heading.caption = similarity_caption() + " Between the first and the last step, centres are computed from the "
                                             "probe rows, and are left out if the seeds have different probe rows.";
    PlottedTable plotted{run_table.table(std::move(heading), true, {"Centres", "Cosine", "Method", "Step"}, {"Value"})};
    for_each_pair(run_table, [&](std::size_t condition, const auto&, const Comparison& comparison, const Pair& pair) {
        if (pair.telling) {
            add_similarity_curve(run_table, condition, comparison, pair, plotted);
        }
    });
    return plotted;
}

} // namespace

TableGroup declare_similarity_tables() {
    return {
        .tables = {{"similarity", "Similarity of label centres", similarity_at_end},
                   {"similarity-correlation", "Similarity against accuracy", correlations},
                   {"similarity-by-step", "Similarity of label centres over training", table_from(similarity_by_step)}},
        .figures = {{"similarity", figures_from(similarity_by_step)}},
        .topic = Topic::robustness};
}

} // namespace eigenscope::results
