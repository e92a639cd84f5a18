// Statistics that are scores on rows. Comparing them must allow for the sampling of those rows.

#include "core/results/runs/run_origin.hpp"
#include "core/results/tables/run_table.hpp"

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

Statistic transfer_on(const std::string& task, const std::string& metric, Stage stage, store::TransferHead head) {
    const auto read = [=](const Member& member) {
        const auto& probes = head == store::TransferHead::trained ? member.run().trained_probes : member.run().probes;
        const auto found = probes.find(task);
        return found == probes.end()
                   ? store::undefined
                   : 100 * (stage == Stage::tuned ? found->second.tuned : found->second.pretrained).at(metric);
    };
    const auto split_of = [=](const Member& member) { return member.run().configuration.task.probes.at(task).eval; };
    const auto rows = [=](SnapshotCache& cache, const Member& member) {
        return ScoredRows{cache.transfer_predictions(member.run(), task, stage, head),
                          analysis::find_task_kind("classification"), split_of(member).positive};
    };
    const auto binomial_variance = [=](const Member& member) {
        const double score = read(member);
        const double lowest = 100 * analysis::find_metric(metric).least;
        return (score - lowest) * (100 - score) / static_cast<double>(split_of(member).rows.count);
    };
    return {.read = read,
            .metric = [metric](const Member&) { return metric; },
            .scored_rows = rows,
            .unpaired_row_variance = binomial_variance};
}

} // namespace eigenscope::results
