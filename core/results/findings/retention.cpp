// What fine-tuning cost the model on everything else, and whether that amounts to harm.

#include "core/base/strings.hpp"
#include "core/results/findings/rules.hpp"
#include "core/results/wording/lists.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

/// Harm counts as ruled out only if every interval excludes a loss of this many points.
constexpr double tolerated_loss = 3;

std::string change_text(const Subject& subject, const RetentionChange& own) {
    const std::string verdict = own.change.verdict();
    const std::string interval = own.change.interval_words();
    std::string text = fmt::format("{} {}, {} {} {} in {} ({:+.1f} points{}{}).",
                                   subject.table.is_comparison() ? "In" : "After", subject.words(), own.set.words(),
                                   verdict == "lower"    ? "fell"
                                   : verdict == "higher" ? "rose"
                                                         : "went",
                                   own.from_to(), metric_words(own.set.metric.name), own.change.value,
                                   interval.empty() ? "" : ", ", interval);
    if (!own.set.is_informative) {
        text += " The pre-trained model is near chance there, so this cannot show what was lost.";
    } else if (verdict == "unclear") {
        text += own.change.has_interval() ? " The change is not significant." : " No test is possible.";
    }
    return text;
}

std::string sets_words(const std::vector<RetentionChange>& changes,
                       const std::function<bool(const RetentionChange&)>& wanted) {
    std::vector<std::string> words;
    for (const RetentionChange& own : changes) {
        if (wanted(own)) {
            words.push_back(fmt::format("{} ({})", own.set.words(), own.from_to()));
        }
    }
    return listed(words, "and");
}

} // namespace

void add_retention(const Subject& subject, const std::vector<RetentionChange>& changes,
                   std::vector<Finding>& findings) {
    for (const RetentionChange& own : changes) {
        const bool is_loss = own.set.is_informative && own.change.verdict() == "lower";
        Finding& found = findings.emplace_back(subject.finding(is_loss                  ? Finding::Rank::loss
                                                               : own.set.is_informative ? Finding::Rank::no_loss
                                                                                        : Finding::Rank::detail,
                                                               change_text(subject, own), "results"));
        found.view.table = own.set.kind == RetentionSet::Kind::probe && subject.table.study().probe_metrics.size() > 1
                               ? "probing-matrix"
                               : "comparison";
        const double scale = own.set.metric.shown(1);
        found.retention = {own.set.key.set,
                           own.set.key.quantity,
                           own.before.value / scale,
                           own.after.value / scale,
                           own.change.interval.low / scale,
                           own.change.interval.high / scale,
                           own.change.verdict()};
    }
}

Harm harm_in(const std::vector<RetentionChange>& changes) {
    using enum Harm::Verdict;
    const auto informative = [](const RetentionChange& own) { return own.set.is_informative; };
    if (const std::string fallen = sets_words(
            changes, [&](const RetentionChange& own) { return informative(own) && own.change.verdict() == "lower"; });
        !fallen.empty()) {
        return {shown, fmt::format("The collapse is harmful: the model got worse at {}.", fallen)};
    }
    if (changes.empty()) {
        return {unknown, "What the model can still do was not measured, so the harm is unknown."};
    }
    if (std::ranges::none_of(changes, informative)) {
        return {unknown, "The harm is unknown, because the pre-trained model is near chance on every other task that "
                         "was scored."};
    }
    if (const std::string open = sets_words(changes,
                                            [&](const RetentionChange& own) {
                                                return informative(own) && (!own.change.has_interval() ||
                                                                            own.change.interval.low < -tolerated_loss);
                                            });
        !open.empty()) {
        return {unknown, fmt::format("No loss is significant, but one of {:g} points is not ruled out for {}.",
                                     tolerated_loss, open)};
    }
    const std::string held = sets_words(changes, informative);
    if (std::ranges::none_of(changes, [&](const RetentionChange& own) {
            return informative(own) && own.set.kind != RetentionSet::Kind::probe;
        })) {
        return {unknown, fmt::format("The model held its level at {}, but a probe can hold while search fails, so the "
                                     "harm is unknown.",
                                     held)};
    }
    return {ruled_out, fmt::format("The model held its level at {}.", held)};
}

} // namespace eigenscope::results
