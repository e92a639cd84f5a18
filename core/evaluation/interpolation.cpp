#include "core/evaluation/interpolation.hpp"

#include "core/analysis/measures/spectrum.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/evaluation/retention.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>

namespace eigenscope::evaluation {
namespace {

/// Returns null for a run without the method.
const spec::Values* parameters_of(const store::RunPlan& run, const std::string& method) {
    const auto& with = run.configuration.with;
    if (run.configuration.imported) {
        return nullptr;
    }
    return run.method == method ? &run.configuration.parameters : with.contains(method) ? &with.at(method) : nullptr;
}

void add_task_scores(const Inputs& inputs, double mix, std::vector<Result>& results) {
    // A corpus is costly to embed, and two points of the path have been scored already.
    const auto* known = !inputs.task().embedding     ? nullptr
                        : mix == 0                   ? &inputs.run.majority_scores
                        : mix == own_mix(inputs.run) ? &inputs.run.scores
                                                     : nullptr;
    for (const auto& [name, encoding] : inputs.model->encode_splits(known == nullptr)) {
        const store::Split& split = inputs.task().splits.at(name);
        const auto labels = inputs.labels(store::kind_of(inputs.task()), split.rows, split.label_names);
        auto values = !inputs.run.scores.contains(name) ? store::Scores()
                      : known != nullptr ? known->at(name)
                                         : store::Scorer(inputs.task(), name).scores(labels, encoding.logits);
        const Matrix probe = rows_at(spec::pooled(encoding.top(), inputs.head_pooling()),
                                     spec::probe_positions(split.rows.count, split.probe_rows));
        values["rankme"] = analysis::rankme(analysis::spectrum(probe).gram);
        results.push_back({name, std::move(values), fmt::to_string(mix)});
    }
}

/// Where the user did not ask for the path, only the general set is cheap enough to score at every point.
void add_retention(const Inputs& inputs, double mix, std::vector<Result>& results) {
    const bool is_asked_for = inputs.task().path_points > 0;
    // Two points of the path have been scored already.
    const auto known = mix == 0                     ? std::optional(0)
                       : mix == own_mix(inputs.run) ? store::last_step
                                                    : std::optional<int>();
    for (const auto& [set, task] : inputs.task().retention) {
        if (set == store::general_set || (is_asked_for && set != store::general_holdout_set)) {
            results.push_back(
                {.set = set,
                 .values = known ? stored_retention(inputs.run, set, *known)
                                 : score_retention(inputs.workspace, inputs.run, set, *inputs.model, inputs.progress),
                 .variant = mix_variant(mix),
                 .evaluation = "retention"});
        }
    }
    const Evaluation& probing = find_evaluation("transfer");
    for (Result& probed : is_asked_for ? probing.compute(inputs) : std::vector<Result>()) {
        if (probed.variant.empty()) {
            results.push_back({probed.set, std::move(probed.values), mix_variant(mix), {}, probing.name});
        }
    }
}

std::vector<Result> scores_along_path(const Inputs& inputs) {
    const int asked = inputs.task().path_points;
    const int points = asked > 0 ? asked : spec::integer_of(*parameters_of(inputs.run, "wise-ft"), "points");
    std::vector<Result> results;
    int visited = 0;
    inputs.model->walk_to_pretrained(own_mix(inputs.run), points, [&](double mix) {
        inputs.progress.advance("Scoring mixes", visited++, points);
        add_task_scores(inputs, mix, results);
        add_retention(inputs, mix, results);
    });
    return results;
}

} // namespace

double own_mix(const store::RunPlan& run) {
    const auto* parameters = parameters_of(run, "wise-ft");
    return parameters != nullptr ? spec::number_of(*parameters, "mix") : 1;
}

std::string why_no_path(const store::RunPlan& run) {
    for (const std::string method : {"prefix", "prompt"}) {
        if (parameters_of(run, method) != nullptr) {
            return fmt::format("it learnt a {}, which the pre-trained model has no counterpart of", method);
        }
    }
    return run.has_other_architecture() ? "its architecture is not the base model's"
           : run.total_steps == 0       ? "it made no update"
                                        : "";
}

Evaluation declare_interpolation() {
    return {
        .name = "interpolation",
        .value_names = "mix_{variant}_{quantity}",
        .meaning = "For WiSE-FT and for a run that was traced, the task's scores and RankMe on the line from the "
                   "pre-trained weights to the tuned ones. The variant is the tuned weights' share.",
        .needs = Needs::model_to_change,
        .quantities = {{"rankme", "RankMe", analysis::Better::higher, "RankMe of the vectors that the head reads."}},
        .quantities_on_probe_rows = true,
        .applies =
            [](const store::RunRecord& run) {
                return run.configuration.task.path_points > 0 ||
                       (run.is_trained_here() && parameters_of(run, "wise-ft") != nullptr);
            },
        .compute = scores_along_path,
        .variant_text = [](const std::string& mix) { return fmt::format("{:.3g}", parse_number(mix).value_or(NAN)); }};
}

} // namespace eigenscope::evaluation
