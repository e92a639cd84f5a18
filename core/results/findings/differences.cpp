#include "core/base/strings.hpp"
#include "core/results/findings/rules.hpp"
#include "core/results/query/comparisons.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

using ComparisonKind = BaselineComparison::Kind;

/// The fewest seeds at which the test has any power to speak of.
constexpr std::size_t useful_seeds = 3;

Finding::Rank rank_of(const BaselineComparison& compared) {
    using enum Finding::Rank;
    if (compared.kind == ComparisonKind::task_score) {
        return compared.test.significant ? score_differs : score_unclear;
    }
    const bool leading = compared.kind == ComparisonKind::transfer || compared.kind == ComparisonKind::rank;
    return compared.test.significant && leading ? representation_differs : detail;
}

std::string quantity_words(const BaselineComparison& compared, spec::Pooling pooling) {
    const std::string& title = compared.quantity.title;
    if (compared.kind == ComparisonKind::rank || compared.kind == ComparisonKind::other_measure) {
        return title + " of " + spec::pooling_title(pooling);
    }
    const std::string words = compared.kind == ComparisonKind::transfer
                                  ? ascii_lower(title.substr(0, 1)) + title.substr(1)
                                  : metric_words(compared.quantity.name);
    return compared.split == spec::eval_split ? words : words + " on " + compared.split;
}

/// Adds what it would take to call the difference.
void advise(const BaselineComparison& compared, bool in_points, Finding& found) {
    if (has_flattered_lead(compared.own, compared.baseline)) {
        found.text += " The lead is not tested, as only the leader's checkpoints were chosen by their score.";
        return;
    }
    const bool is_measure = compared.kind == ComparisonKind::rank || compared.kind == ComparisonKind::other_measure;
    const auto seeds = static_cast<std::size_t>(std::min(compared.own.count, compared.baseline.count));
    if (seeds < 2) {
        found.text += " One seed cannot show how much of that is chance.";
        found.more_seeds = useful_seeds - seeds;
        return;
    }
    if (std::isnan(compared.interval().low)) {
        found.text += is_measure
                          ? " It cannot be tested, as a run's vectors were not kept or the probe rows are too few."
                          : " It cannot be tested, as a run's predictions cannot be read.";
        return;
    }
    auto sample_size = analysis::sample_size_for_power(compared.difference, compared.test.alpha);
    std::string outcome = "settle a difference of that size";
    // A difference near 0 can never be called, but it can be shown to be too small to matter.
    const double negligible = in_points ? 1 : 0.02 * std::abs(compared.baseline.value);
    const bool is_wide = compared.interval().high - compared.difference.estimate > negligible;
    if (!sample_size && is_wide) {
        sample_size = analysis::sample_size_for_precision(compared.difference, compared.test.alpha, negligible);
        outcome = in_points ? "narrow the interval to ±1 point" : "narrow the interval to ±2%";
    }
    if (!sample_size) {
        found.text += is_wide ? " The runs vary so much that 50 seeds would not settle it."
                              : " Not even 50 seeds would call so small a difference.";
        return;
    }
    std::vector<std::string> needs;
    if (sample_size->seeds > seeds) {
        needs.push_back(counted(sample_size->seeds, "seed"));
    }
    if (sample_size->row_factor > 1) {
        needs.push_back(
            fmt::format("{} times the {} rows", sample_size->row_factor, is_measure ? "probe" : "evaluation"));
    }
    if (!needs.empty()) {
        found.text += fmt::format(" About {} would {}.", join(needs, " and "), outcome);
        found.more_seeds = sample_size->seeds - seeds;
    }
}

Finding finding_of(const RunTable& table, const BaselineComparison& compared) {
    const Subject subject{table, compared.condition, compared.series};
    const std::string& base = table.study().baseline;
    const bool in_points = compared.quantity.unit == "%";
    const int decimals = in_points ? 1 : decimals_for(compared.baseline.value);
    const auto [low, high] = compared.interval();
    const double estimate = compared.difference.estimate;

    const std::string spread =
        std::isnan(low) ? "" : fmt::format(", interval {0:+.{2}f} to {1:+.{2}f}", low, high, decimals);
    const std::string numbers =
        fmt::format("{0:.{3}f} against {1:.{3}f} ({2:+.{3}f}{4}{5})", compared.own.value, compared.baseline.value,
                    estimate, decimals, in_points ? " points" : "", spread);
    const std::string claim =
        compared.test.significant ? fmt::format("is {} than", compared.verdict()) : "cannot be told from";
    Finding found =
        subject.finding(rank_of(compared),
                        fmt::format("On {}, {} {} {} in {}: {}.", subject.condition_words(), compared.series, claim,
                                    base, quantity_words(compared, table.pooling(compared.condition)), numbers),
                        "Results");
    if (compared.own.count != compared.baseline.count) {
        found.text += fmt::format(" The first is over {} and the second over {}.", counted(compared.own.count, "seed"),
                                  compared.baseline.count);
    }
    if (!compared.test.significant) {
        advise(compared, in_points, found);
    }

    const double scale = in_points ? 100 : 1;
    found.difference = {table.source().record(compared.baseline.runs.front()).methods_text(),
                        compared.quantity.name,
                        compared.split,
                        estimate / scale,
                        low / scale,
                        high / scale,
                        compared.test.p_value,
                        compared.verdict()};
    found.view.table = compared.kind == ComparisonKind::other_measure ? "differences-in-measures" : "differences";
    if (compared.kind == ComparisonKind::rank) {
        found.view.page = "Layers";
        found.view.panel = {.run = compared.own.runs.front(),
                            .minus = compared.baseline.runs.front(),
                            .pooling = spec::pooling_name(table.pooling(compared.condition))};
    }
    return found;
}

} // namespace

void add_differences(const RunTable& table, std::size_t condition, Differences wanted, const Progress& progress,
                     std::vector<Finding>& findings) {
    std::vector<BaselineComparison> comparisons = main_comparisons(table, condition);
    if (wanted == Differences::all) {
        std::ranges::move(measure_comparisons(table, condition, progress), std::back_inserter(comparisons));
    }
    for (const BaselineComparison& compared : comparisons) {
        const bool is_main = compared.kind == ComparisonKind::rank || rank_of(compared) != Finding::Rank::detail;
        const bool is_helper = table.source().record(compared.own.runs.front()).configuration.task.predicts.has_value();
        if ((is_main || wanted == Differences::all) && !is_helper) {
            findings.push_back(finding_of(table, compared));
        }
    }
}

} // namespace eigenscope::results
