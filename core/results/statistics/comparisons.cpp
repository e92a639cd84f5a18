#include "core/results/statistics/comparisons.hpp"

#include "core/evaluation/evaluation.hpp"
#include "core/results/statistics/retention.hpp"
#include "core/results/wording/names.hpp"

#include <cmath>

namespace eigenscope::results {
namespace {

/// Comparisons that are corrected together.
class ComparisonFamily {
public:
    ComparisonFamily(const RunTable& run_table, std::size_t condition, BaselineComparison::Kind kind)
        : run_table_(run_table), condition_(condition), kind_(kind) {}

    void add(const analysis::QuantityInfo& quantity, const spec::SplitName& split, const Statistic& statistic) {
        const std::string& base = run_table_.study().baseline;
        const Cell baseline = run_table_.cell(condition_, base, statistic);
        for (const std::string& series : run_table_.series()) {
            if (Cell own =
                    series != base && baseline.count > 0 ? run_table_.cell(condition_, series, statistic) : Cell();
                own.count > 0) {
                const auto& difference = differences_.emplace_back(difference_of(own, baseline));
                members_.push_back({kind_, condition_, series, quantity, split, std::move(own), baseline, difference});
            }
        }
    }

    void add_measure(const analysis::Measure& measure) {
        add(measure, spec::eval_split,
            shown_as(measure, run_table_.measure(measure.name, spec::eval_split, Stage::tuned)));
    }

    void close(std::vector<BaselineComparison>& all) {
        for (std::size_t index = 0; const analysis::TestResult& test : analysis::holm(differences_)) {
            all.emplace_back(std::move(members_[index++])).test = test;
        }
    }

private:
    const RunTable& run_table_;
    std::size_t condition_;
    BaselineComparison::Kind kind_;
    std::vector<BaselineComparison> members_;
    std::vector<analysis::Difference> differences_;
};

} // namespace

std::vector<BaselineComparison> main_comparisons(const RunTable& run_table, std::size_t condition) {
    using Kind = BaselineComparison::Kind;
    std::vector<BaselineComparison> all;
    for (const spec::SplitName& split : run_table.splits(condition)) {
        const std::string own = run_table.runs(condition).front().metric(split);
        ComparisonFamily chosen(run_table, condition, Kind::task_score);
        ComparisonFamily others(run_table, condition, Kind::other_score);
        const analysis::TaskKind& kind = run_table.kind(condition);
        for (const analysis::QuantityInfo& metric : kind.metrics) {
            // With one class for each row, micro F1 equals accuracy, so only one of them is tested.
            if (metric.name == own || !kind.has(spec::Capability::class_predictions) ||
                metric.name != (own == "micro_f1" ? "accuracy" : "micro_f1")) {
                (metric.name == own ? chosen : others)
                    .add(metric, split, score_on(split, Included::all_runs, metric.name));
            }
        }
        chosen.close(all);
        others.close(all);
    }
    ComparisonFamily retained(run_table, condition, Kind::retention);
    for (const RetentionSet& set : retention_sets(run_table, condition)) {
        if (set.kind != RetentionSet::Kind::probe) {
            analysis::QuantityInfo quantity = set.metric;
            quantity.name = evaluation::find_evaluation(set.key.evaluation).name_of(set.key);
            retained.add(quantity, set.key.set, set.score(Stage::tuned));
        }
    }
    retained.close(all);
    ComparisonFamily transfers(run_table, condition, Kind::transfer);
    for (const auto& [task, metric] : run_table.study().probe_metrics) {
        analysis::QuantityInfo quantity = analysis::find_metric(metric);
        quantity.name = "transfer_" + metric;
        quantity.title = "Probing " + metric_words(metric);
        transfers.add(quantity, task, transfer_on(task, metric, Stage::tuned));
    }
    transfers.close(all);
    ComparisonFamily ranks(run_table, condition, Kind::rank);
    ranks.add_measure(analysis::find_measure("rankme"));
    ranks.close(all);
    ComparisonFamily centred(run_table, condition, Kind::other_measure);
    centred.add_measure(analysis::find_measure("centred_rankme"));
    centred.close(all);
    return all;
}

std::vector<BaselineComparison> measure_comparisons(const RunTable& run_table, std::size_t condition,
                                                    const Progress& progress) {
    ComparisonFamily family(run_table, condition, BaselineComparison::Kind::other_measure);
    for (const analysis::Measure& measure : analysis::measures()) {
        throw_if_cancelled(progress.stop);
        if (!is_main_measure(measure.name) && run_table.series().size() > 1) {
            family.add_measure(measure);
        }
    }
    std::vector<BaselineComparison> all;
    family.close(all);
    return all;
}

int decimals_for(double value) {
    return std::isnormal(value) ? std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 4) : 0;
}

} // namespace eigenscope::results
