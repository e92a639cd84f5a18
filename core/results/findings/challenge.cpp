// Whether a poor score on a challenge set is the fault of the representation or of the classifier.

#include "core/results/findings/rules.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

/// The smallest drop in accuracy from the evaluation rows that gets a finding, in points.
constexpr double least_drop = 5;
/// The shares of the drop that a new head must recover for the classifier to be partly, or mostly, at fault.
constexpr double some_share = 0.2;
constexpr double most_share = 0.8;

Statistic retrained_accuracy(const std::string& loss, const spec::SplitName& split) {
    return {evaluated({"retrained_heads", loss, split, last_step, "accuracy"}).read};
}

std::string fault_by(double share) {
    return share >= most_share ? "classifier" : share >= some_share ? "both" : "representation";
}

std::string fault_words(const std::string& fault) {
    return fault == "both" ? "both the classifier and the representation" : "the " + fault;
}

/// Returns the part at fault and a sentence with the evidence. Both are empty if there is no evidence.
std::pair<std::string, std::string> locate_fault(const Subject& subject, const spec::SplitName& split, double accuracy,
                                                 double drop) {
    std::pair<double, std::string> best{-INFINITY, ""};
    for (const auto& [loss, title] :
         {std::pair("none", "plain"), {"reweight", "reweighted"}, {"poe", "product of experts"}}) {
        if (const Cell head = subject.cell(retrained_accuracy(loss, split)); head.count > 0) {
            best = std::max(best, {head.value, title});
        }
    }
    if (!best.second.empty()) {
        const std::string fault = fault_by((best.first - accuracy) / drop);
        return {
            fault,
            fmt::format("The best of the heads retrained on the frozen encoder ({}) scores {:.1f}, which suggests that "
                        "the fault lies in {}.",
                        best.second, best.first, fault_words(fault))};
    }
    const double probe = 100 * subject.cell(subject.table.measure("probe_accuracy", split, Stage::tuned)).value;
    if (std::isnan(probe)) {
        return {};
    }
    const std::string fault = fault_by((probe - accuracy) / drop);
    return {fault,
            fmt::format("A linear probe fitted to that set's own labels reaches {:.0f}% accuracy from {}, which "
                        "suggests that the fault lies in {}. Set decouple = true to test this with retrained heads.",
                        probe, spec::pooling_title(subject.table.pooling(subject.condition)), fault_words(fault))};
}

} // namespace

std::vector<Finding> challenge_faults(const Subject& subject) {
    std::vector<Finding> faults;
    const double usual = subject.cell(score_on(spec::eval_split, Included::all_runs, "accuracy")).value;
    for (const spec::SplitName& split : subject.table.splits(subject.condition)) {
        const double accuracy = subject.cell(score_on(split, Included::all_runs, "accuracy")).value;
        if (const double drop = usual - accuracy; drop >= least_drop) {
            const auto [fault, evidence] = locate_fault(subject, split, accuracy, drop);
            Finding& found = faults.emplace_back(
                subject.warning(Finding::Rank::harm, "challenge",
                                fmt::format("Accuracy on {} is {:.1f}, against {:.1f} on the evaluation rows. {}",
                                            split, accuracy, usual,
                                            fault.empty() ? "Set decouple = true to test whether the fault lies in the "
                                                            "classifier or in the representation."
                                                          : evidence),
                                "robustness"));
            found.fault = fault;
            found.view.table = "decoupling";
            found.view.panel.split = split;
        }
    }
    return faults;
}

} // namespace eigenscope::results
