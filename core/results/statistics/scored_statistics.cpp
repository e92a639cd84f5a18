// Statistics that are scores on rows. Comparing them must allow for the sampling of those rows.

#include "core/evaluation/evaluation.hpp"
#include "core/results/runs/run_origin.hpp"
#include "core/results/statistics/run_table.hpp"

namespace eigenscope::results {

namespace {

Statistic score_by(const spec::SplitName& split, Included included,
                   const std::function<std::string(const Member&)>& metric_of) {
    const auto read = [=](const Member& member) {
        const std::string metric = metric_of(member);
        return member.has_split(split) ? analysis::find_metric(metric).shown(member.run().score(split, metric))
                                       : store::undefined;
    };
    const auto rows = [=](SnapshotCache& cache, const Member& member) {
        const store::RunRecord& run = member.run();
        return ScoredRows{cache.predictions(run, split), member.kind(),
                          run.configuration.task.splits.at(split).positive};
    };
    const auto is_biased = [=](const Member& member) {
        return split == spec::eval_split && may_be_chosen_on_evaluation_rows(member.run());
    };
    return {.read = read, .included = included, .metric = metric_of, .scored_rows = rows, .is_biased = is_biased};
}

} // namespace

Statistic score_on(const spec::SplitName& split, Included included, const std::string& metric) {
    return score_by(split, included,
                    [=](const Member& member) { return metric.empty() ? member.metric(split) : metric; });
}

Statistic per_cent_score(Included included) {
    return score_by(spec::eval_split, included, &Member::per_cent_metric);
}

Statistic evaluated(const store::ValueKey& key, int decimals) {
    return {.read = [key](const Member& member) { return shown_value(member, key); },
            .better = Better::neither,
            .decimals = decimals};
}

Statistic evaluated_score(const store::ValueKey& key) {
    const auto set_of = [key](const Member& member) {
        return evaluation::find_evaluation(key.evaluation).set_of(member.run(), key.set);
    };
    const auto rows = [=](SnapshotCache& cache, const Member& member) {
        const auto [split, kind] = set_of(member);
        return ScoredRows{cache.evaluated_rows(member.run().id, key, split.rows.count), kind, split.positive};
    };
    // This is the largest variance that a mean of values in the metric's range can have. For accuracy it is exact.
    const auto bounded_variance = [=](const Member& member) {
        const analysis::QuantityInfo& metric = analysis::find_metric(key.quantity);
        const double score = shown_value(member, key);
        const double bound = (score - metric.shown(metric.least)) * (metric.shown(metric.most) - score);
        return std::isfinite(bound) ? bound / static_cast<double>(set_of(member).split.rows.count) : store::undefined;
    };
    return {.read = evaluated(key).read,
            .metric = [metric = key.quantity](const Member&) { return metric; },
            .scored_rows = rows,
            .unpaired_row_variance = bounded_variance};
}

std::vector<double> RunTable::scores_without_row(const Member& member, const Statistic& score) const {
    const auto [read, scored_kind, positive] = score.scored_rows(*source_.cache, member);
    if (read->labels().empty()) {
        return {};
    }
    const auto& metric = analysis::find_metric(score.metric(member));
    auto scores = scored_kind.scores_without_row(read->labels(), read->predictions(), positive, metric.name);
    std::ranges::for_each(scores, [&](double& own) { own = metric.shown(own); });
    return scores;
}

} // namespace eigenscope::results
