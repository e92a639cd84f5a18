#include "core/analysis/measures/spectrum.hpp"
#include "core/base/strings.hpp"
#include "core/evaluation/evaluation.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>

namespace eigenscope::evaluation {
namespace {

/// WiSE-FT's parameters, or null for a run without it.
const spec::Values* wise_parameters(const store::RunRecord& run) {
    const std::string method = "wise-ft";
    const auto& with = run.configuration.with;
    return run.method == method ? &run.configuration.parameters : with.contains(method) ? &with.at(method) : nullptr;
}

double probe_rankme(const Matrix& vectors, std::size_t probe_rows) {
    const auto positions = spec::probe_positions(vectors.rows, probe_rows);
    Matrix probe(positions.size(), vectors.columns);
    for (std::size_t row = 0; row < probe.rows; ++row) {
        std::ranges::copy(vectors.row(positions[row]), probe.row(row).begin());
    }
    return analysis::rankme(analysis::spectrum(probe).gram);
}

std::vector<Result> scores_along_path(const Inputs& inputs) {
    std::vector<Result> results;
    const auto visit = [&](double mix) {
        for (const auto& [name, split] : inputs.task().splits) {
            const auto encoding = inputs.model->encode(split.rows);
            auto values =
                store::Scorer(inputs.task(), name).scores(inputs.snapshot.at(name).set.labels(), encoding.logits);
            values["rankme"] = probe_rankme(spec::pooled(encoding.top(), inputs.head_pooling()), split.probe_rows);
            results.push_back({name, std::move(values), fmt::to_string(mix)});
        }
    };
    const spec::Values& parameters = *wise_parameters(inputs.run);
    inputs.model->walk_to_pretrained(spec::number_of(parameters, "mix"), spec::integer_of(parameters, "points"), visit);
    return results;
}

} // namespace

Evaluation declare_interpolation() {
    return {
        .name = "interpolation",
        .value_names = "mix_{variant}_{quantity}",
        .meaning =
            "For WiSE-FT, the task's scores and RankMe on the line from the pre-trained weights to the tuned ones. "
            "The variant is the tuned weights' share.",
        .needs = Needs::model_to_change,
        .quantities = {{"rankme", "RankMe", analysis::Better::higher, "RankMe of the vectors that the head reads."}},
        .quantities_on_probe_rows = true,
        .applies = [](const store::RunRecord& run) { return run.is_trained_here() && wise_parameters(run) != nullptr; },
        .compute = scores_along_path,
        .variant_text = [](const std::string& mix) { return fmt::format("{:.3g}", parse_number(mix).value_or(NAN)); }};
}

} // namespace eigenscope::evaluation
