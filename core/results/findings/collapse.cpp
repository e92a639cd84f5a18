// Which layers lost rank, and whether that did harm.

#include "core/base/strings.hpp"
#include "core/results/findings/rules.hpp"
#include "core/results/query/query.hpp"
#include "core/results/runs/run_origin.hpp"
#include "core/results/wording/lists.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

/// A layer counts as collapsed once it has lost this share of its RankMe, on average over the seeds.
constexpr double least_rank_loss = 0.1;
/// The points that a probe must gain for the classes to count as separated.
constexpr double probe_margin = 2;

/// One layer's RankMe at each snapshot, as the mean over seeds.
struct RankCurve {
    Series mean;
    bool every_seed_lost = false;

    double loss_at(std::size_t snapshot) const { return 1 - mean.y[snapshot] / mean.y.front(); }
    double loss() const { return loss_at(mean.y.size() - 1); }
    bool collapsed() const { return every_seed_lost && loss() >= least_rank_loss; }
    std::string words() const {
        return fmt::format("{0:.0f}% ({1:.{3}f} to {2:.{3}f})", 100 * loss(), mean.y.front(), mean.y.back(),
                           mean.y.front() < 20 ? 1 : 0);
    }
};

/// Each run's value at step 0 and at its best step. Runs that kept different steps have only these two in common.
QueryResult ends_of(const Source& source, const Group& group, Query query, const Progress& progress) {
    query.step = last_step;
    QueryResult answer = ask(source, {group}, query, progress);
    query.step = 0;
    for (Cohort& cohort : answer.cohorts) {
        for (std::size_t run = 0; run < cohort.runs.size(); ++run) {
            const Values start = values_of(*source.cache, source.member(cohort.runs[run]), query, progress);
            cohort.values[run].insert(cohort.values[run].begin(), start.begin(), start.end());
        }
    }
    return answer;
}

RankCurve rank_curve(const Subject& subject, spec::Pooling pooling, int layer, const Progress& progress) {
    Group group;
    for (const Member& member : subject.runs()) {
        if (member.stored.damage.empty()) {
            group.runs.push_back(member.run().id);
        }
    }
    Source source = subject.table.source();
    source.selection.condition = condition_key(subject.table.study().conditions.at(subject.condition));
    const Query query{.quantity = "rankme", .pooling = pooling, .layer = layer};
    const QueryResult answer = ends_at_best_step(subject.runs().front().run()) ? ends_of(source, group, query, progress)
                                                                               : ask(source, {group}, query, progress);
    if (answer.cohorts.empty()) {
        return {};
    }
    const Cohort& most =
        *std::ranges::max_element(answer.cohorts, {}, [](const Cohort& own) { return own.runs.size(); });
    return {mean_series(most),
            std::ranges::all_of(most.values, [](const Values& own) { return own.back().number < own.front().number; })};
}

/// Returns "useful", "harmful" or "unknown", and the sentences that say why.
std::pair<std::string, std::string> harm_of(const Subject& subject, const std::vector<RetentionChange>& changes) {
    const RunList runs = subject.runs();
    const auto constant = std::ranges::count_if(runs, [&](const Member& member) {
        const auto history = subject.table.source().cache->history(member.run().id);
        return std::ranges::any_of(history->snapshots, [&](const store::SnapshotEvent& event) {
            return event.single_class && event.step == member.run().total_steps && event.split == spec::eval_split;
        });
    });
    const std::string one_class =
        constant > 0 ? fmt::format("The model predicts only one class in {}. ", subject.count_words(constant)) : "";
    const Harm harm = harm_in(changes);
    if (harm.verdict != Harm::Verdict::ruled_out) {
        return {harm.verdict == Harm::Verdict::shown ? "harmful" : "unknown", one_class + harm.sentence};
    }
    const double before =
        100 * subject.cell(subject.table.measure("probe_accuracy", spec::eval_split, Stage::pretrained)).value;
    const double after =
        100 * subject.cell(subject.table.measure("probe_accuracy", spec::eval_split, Stage::tuned)).value;
    // For a task without classes, it is enough that no run failed.
    const bool gained =
        !runs.front().run().scores.empty() && std::ranges::none_of(runs, &Member::has_failed) &&
        (!subject.table.kind(subject.condition).has(spec::Capability::class_labels) || after - before >= probe_margin);
    if (std::isnan(after - before)) {
        return {gained ? "useful" : "unknown",
                one_class + harm.sentence + (gained ? " The task was learned, so the collapse looks useful." : "")};
    }
    return {gained ? "useful" : "unknown",
            fmt::format("{}{} Probe accuracy on the task went from {:.0f}% to {:.0f}%{}.", one_class, harm.sentence,
                        before, after, gained ? ", so the collapse looks useful" : "")};
}

} // namespace

std::optional<Finding> collapse_of(const Subject& subject, const std::vector<RetentionChange>& changes,
                                   const Progress& progress) {
    const RunList runs = subject.runs();
    const store::RunRecord& first = runs.front().run();
    // A narrower model has a lower rank without having lost any.
    if (first.total_steps == 0 || first.has_other_architecture()) {
        return std::nullopt;
    }
    // Below the top, [CLS] may be nearly one vector for all rows, so the layers are judged by [MEAN].
    const int top = first.configuration.model.layers;
    const RankCurve top_cls = rank_curve(subject, spec::Pooling::cls, top, progress);
    std::map<int, RankCurve> lost;
    for (int layer = 0; layer <= top; ++layer) {
        if (RankCurve course = rank_curve(subject, spec::Pooling::mean, layer, progress); course.collapsed()) {
            lost[layer] = std::move(course);
        }
    }
    const spec::Pooling pooling = lost.empty() ? spec::Pooling::cls : spec::Pooling::mean;
    if (lost.empty()) {
        if (!top_cls.collapsed()) {
            return std::nullopt;
        }
        lost[top] = top_cls;
    }

    const auto& [worst_layer, worst] =
        *std::ranges::max_element(lost, {}, [](const auto& own) { return own.second.loss(); });
    std::size_t snapshot = 0;
    while (worst.loss_at(snapshot) < least_rank_loss) {
        ++snapshot;
    }
    const auto [harm, why] = harm_of(subject, changes);
    Finding::Collapse collapse{.pooling = spec::pooling_name(pooling),
                               .step = static_cast<int>(worst.mean.x[snapshot]),
                               .loss = worst.loss(),
                               .harm = harm};
    std::ranges::transform(lost, std::back_inserter(collapse.layers), [](const auto& own) { return own.first; });

    const std::string in_cls = pooling == spec::Pooling::mean && top_cls.collapsed()
                                   ? ", and RankMe of the top layer's [CLS] fell "
                                     "by " +
                                         top_cls.words()
                                   : "";
    const std::string when = first.is_lone_checkpoint() ? ""
                             : ends_at_best_step(first)
                                 ? ", measured at the best step"
                                 : fmt::format(", first seen at step {} of {}", collapse.step, first.total_steps);
    Finding found = subject.finding(harm == "harmful" ? Finding::Rank::harm : Finding::Rank::collapse,
                                    fmt::format("{} lost rank in {}{}. RankMe of {} fell by {} in layer {}{}. {}",
                                                subject.words(), layers_words(collapse.layers), when,
                                                spec::pooling_title(pooling), worst.words(), worst_layer, in_cls, why),
                                    "layers");
    found.view.panel = {
        .quantity = "rankme", .run = first.id, .layer = worst_layer, .pooling = collapse.pooling, .scaling = "change"};
    found.collapse = std::move(collapse);
    return found;
}

} // namespace eigenscope::results
