// The statistics that are scores on rows, whose comparisons must allow for the choice of those rows.

#include "core/results/tables/run_table.hpp"

namespace eigenscope::results {

Statistic score_on(const spec::SplitName& split, Included included, const std::string& metric) {
    const auto metric_of = [=](const Member& member) { return metric.empty() ? member.metric(split) : metric; };
    const auto read = [=](const Member& member) {
        return member.has_split(split) ? 100 * member.run().score(split, metric_of(member)) : store::undefined;
    };
    const auto rows = [=](SnapshotCache& cache, const Member& member) {
        const store::RunRecord& run = member.run();
        return ScoredRows{cache.predictions(run, split), run.configuration.task.splits.at(split).positive,
                          metric_of(member)};
    };
    return {.read = read, .included = included, .scored_rows = rows};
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
        return ScoredRows{cache.transfer_predictions(member.run(), task, stage, head), split_of(member).positive,
                          metric};
    };
    const auto binomial_variance = [=](const Member& member) {
        const double score = read(member);
        const double lowest = metric == "mcc" ? -100 : 0;
        return (score - lowest) * (100 - score) / static_cast<double>(split_of(member).rows.count);
    };
    return {.read = read, .scored_rows = rows, .unpaired_row_variance = binomial_variance};
}

} // namespace eigenscope::results
