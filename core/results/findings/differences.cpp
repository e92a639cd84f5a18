#include "core/base/strings.hpp"
#include "core/results/findings/rules.hpp"
#include "core/results/statistics/comparisons.hpp"
#include "core/results/statistics/estimate.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

using ComparisonKind = BaselineComparison::Kind;

Finding::Rank rank_of(const BaselineComparison& compared) {
    using enum Finding::Rank;
    if (compared.kind == ComparisonKind::task_score) {
        return compared.test.significant ? score_differs : score_unclear;
    }
    if (compared.kind == ComparisonKind::retention) {
        return compared.test.significant ? score_differs : detail;
    }
    const bool leading = compared.kind == ComparisonKind::transfer || compared.kind == ComparisonKind::rank;
    return compared.test.significant && leading ? representation_differs : detail;
}

std::string quantity_words(const BaselineComparison& compared, spec::Pooling pooling) {
    const std::string& title = compared.quantity.title;
    if (compared.kind == ComparisonKind::rank || compared.kind == ComparisonKind::other_measure) {
        return title + " of " + spec::pooling_title(pooling);
    }
    if (compared.kind == ComparisonKind::retention) {
        return fmt::format("{} on {}", title,
                           compared.split == store::general_set ? "the general set" : compared.split);
    }
    const std::string words = compared.kind == ComparisonKind::transfer
                                  ? ascii_lower(title.substr(0, 1)) + title.substr(1)
                                  : metric_words(compared.quantity.name);
    return compared.split == spec::eval_split ? words : words + " on " + compared.split;
}

/// Whether the interval tells a reader anything. With two seeds, Student's t is 12.7 before any correction, so that
/// an interval can span every possible difference.
bool is_telling(const BaselineComparison& compared, bool in_points) {
    const auto [low, high] = compared.interval();
    const bool few = std::cmp_less(std::min(compared.own.count, compared.baseline.count), useful_seeds);
    const double widest = (few ? 0.2 : 1) * (in_points ? 100 : 2 * std::abs(compared.baseline.value));
    return std::max(-low, high) < compared.quantity.widest_difference() &&
           (compared.test.significant || high - low <= widest);
}

/// Adds the seeds and rows that would give 80% power, or the reason why the difference cannot be tested.
void add_power_advice(const BaselineComparison& compared, bool in_points, Finding& found) {
    if (has_biased_lead(compared.own, compared.baseline)) {
        found.text += " A test would be biased, since only the better method's checkpoints were chosen by their score.";
        return;
    }
    const bool is_measure = compared.kind == ComparisonKind::rank || compared.kind == ComparisonKind::other_measure;
    const auto seeds = static_cast<std::size_t>(std::min(compared.own.count, compared.baseline.count));
    if (seeds < 2) {
        found.text += " One seed is too few for a significance test.";
        found.more_seeds = useful_seeds - seeds;
        return;
    }
    if (std::isnan(compared.interval().low)) {
        found.text += is_measure
                          ? " No test is possible, since a run's vectors were not kept or there are too few probe rows."
                          : " No test is possible, since a run's predictions cannot be read.";
        return;
    }
    if (!is_telling(compared, in_points)) {
        found.text +=
            fmt::format(" With {}, the confidence interval is too wide to be of use.", counted(seeds, "seed"));
        // Two seeds say too little about the variance to plan a study from.
        if (seeds < useful_seeds) {
            found.more_seeds = useful_seeds - seeds;
            return;
        }
    }
    auto sample_size = analysis::sample_size_for_power(compared.difference, compared.test.alpha);
    std::string outcome = "give 80% power to detect a difference of this size";
    // No feasible sample makes a difference near 0 significant, but a narrow interval can show that it is negligible.
    const double negligible = in_points ? 1 : 0.02 * std::abs(compared.baseline.value);
    const bool is_wide = compared.interval().high - compared.difference.estimate > negligible;
    if (!sample_size && is_wide) {
        sample_size = analysis::sample_size_for_precision(compared.difference, compared.test.alpha, negligible);
        outcome = in_points ? "narrow the confidence interval to ±1 point" : "narrow the confidence interval to ±2%";
    }
    if (!sample_size) {
        found.text += is_wide ? " The runs vary so much that even 50 seeds would not give 80% power."
                              : " Even 50 seeds would not give 80% power to detect so small a difference.";
        return;
    }
    std::vector<std::string> needs;
    if (sample_size->seeds > seeds) {
        needs.push_back(counted(sample_size->seeds, "seed"));
    }
    if (sample_size->row_factor > 1) {
        needs.push_back(
            fmt::format("{} times as many {} rows", sample_size->row_factor, is_measure ? "probe" : "evaluation"));
    }
    if (!needs.empty()) {
        found.text += fmt::format(" About {} would {}.", join(needs, " and "), outcome);
        found.more_seeds = sample_size->seeds - seeds;
    }
}

/// The start of a finding, up to its numbers.
std::string claim_words(const Subject& subject, const BaselineComparison& compared) {
    const std::string& base = subject.table.study().baseline;
    const std::string quantity = quantity_words(compared, subject.table.pooling(compared.condition));
    if (compared.test.significant) {
        return fmt::format("On {}, {} is significantly {} than {} in {}", subject.condition_words(), compared.series,
                           compared.verdict(), base, quantity);
    }
    return fmt::format("{} difference in {} between {} and {} on {}",
                       std::isnan(compared.interval().low) ? "Untested" : "No significant", quantity, compared.series,
                       base, subject.condition_words());
}

Finding finding_of(const RunTable& table, const BaselineComparison& compared) {
    const Subject subject{table, compared.condition, compared.series};
    const bool in_points = compared.quantity.unit == "%";
    const int decimals = in_points ? 1 : decimals_for(compared.baseline.value);
    const auto [low, high] = compared.interval();
    const double estimate = compared.difference.estimate;

    const char* adjusted = compared.test.alpha < analysis::significance ? "Holm-adjusted " : "";
    const std::string spread =
        !is_telling(compared, in_points)
            ? ""
            : fmt::format(", {3}95% confidence interval {0:+.{2}f} to {1:+.{2}f}", low, high, decimals, adjusted);
    const std::string numbers =
        fmt::format("{0:.{3}f} against {1:.{3}f} ({2:+.{3}f}{4}{5})", compared.own.value, compared.baseline.value,
                    estimate, decimals, in_points ? " points" : "", spread);
    Finding found =
        subject.finding(rank_of(compared), fmt::format("{}: {}.", claim_words(subject, compared), numbers), "results");
    if (compared.own.count != compared.baseline.count) {
        found.text += fmt::format(" The first mean is over {} and the second over {}.",
                                  counted(compared.own.count, "seed"), compared.baseline.count);
    }
    if (!compared.test.significant) {
        add_power_advice(compared, in_points, found);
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
    const bool is_apart = compared.kind == ComparisonKind::other_measure && !is_main_measure(compared.quantity.name);
    found.view.table = is_apart ? "differences-in-measures" : "differences";
    if (compared.kind == ComparisonKind::rank) {
        found.view.page = "layers";
        found.view.panel = {.quantity = compared.quantity.name,
                            .run = compared.own.runs.front(),
                            .minus = compared.baseline.runs.front(),
                            .layer = table.source().record(compared.own.runs.front()).configuration.model.layers,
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
