#include "core/run/training/penalty_watch.hpp"

#include "core/spec/methods.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::run {
namespace {

/// No warning is given in this first share of a run, since WC's penalty starts at 0 and the head has learned nothing
/// yet.
constexpr double settling_share = 0.2;
constexpr double idle_ratio = 0.05;
constexpr double overwhelming_ratio = 1;
/// The task's gradient also shrinks once the task is learned, so a high ratio counts only while the loss is above this
/// share of the guessing loss.
constexpr double unlearned_share = 0.8;

std::optional<spec::Imbalance> imbalance_of(const std::string& method, std::span<const store::GradientsEvent> looks,
                                            double guessing_loss) {
    const auto is_idle = [&](const auto& look) {
        return look.ratios.contains(method) && look.ratios.at(method) < idle_ratio;
    };
    if (std::ranges::all_of(looks, is_idle)) {
        return spec::Imbalance::idle;
    }
    const auto& latest = looks.back();
    const bool overwhelms =
        latest.ratios.at(method) > overwhelming_ratio && latest.task_loss > unlearned_share * guessing_loss;
    return overwhelms ? std::optional(spec::Imbalance::overwhelming) : std::nullopt;
}

} // namespace

std::vector<store::PenaltyWarning> penalty_warnings(const store::RunRecord& run, const spec::ModelConfig& model,
                                                    std::span<const store::GradientsEvent> looks,
                                                    double guessing_loss) {
    std::vector<store::PenaltyWarning> warnings;
    if (looks.empty() || looks.back().step < std::max(2.0, settling_share * run.total_steps)) {
        return warnings;
    }
    for (const auto& [name, ratio] : looks.back().ratios) {
        const auto imbalance = imbalance_of(name, looks, guessing_loss);
        if (!imbalance) {
            continue;
        }
        const auto& method = spec::find_method(name);
        const auto& with = run.configuration.with;
        const auto remedy =
            method.remedy(model, with.contains(name) ? with.at(name) : run.configuration.parameters, *imbalance);
        if (*imbalance == spec::Imbalance::idle) {
            warnings.push_back(
                {name, "idle",
                 fmt::format("{}'s penalty is idle: its gradient has stayed below {:g}% of the task's; {}",
                             method.title, 100 * idle_ratio, remedy)});
        } else {
            warnings.push_back(
                {name, "overwhelming",
                 fmt::format("{}'s penalty overwhelms the task: its gradient is {:.1f} times the task's, "
                             "whose loss has hardly fallen; {}",
                             method.title, ratio, remedy)});
        }
    }
    return warnings;
}

} // namespace eigenscope::run
