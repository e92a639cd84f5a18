#include "core/run/evaluations/interpolation.hpp"

#include "core/analysis/measures/spectrum.hpp"
#include "core/run/encoded_split.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>

namespace eigenscope::run {
namespace {

double probe_rankme(const Matrix& vectors, std::size_t probe_rows) {
    const auto positions = spec::probe_positions(vectors.rows, probe_rows);
    Matrix probe(positions.size(), vectors.columns);
    for (std::size_t row = 0; row < probe.rows; ++row) {
        std::ranges::copy(vectors.row(positions[row]), probe.row(row).begin());
    }
    return analysis::rankme(analysis::spectrum(probe).gram);
}

} // namespace

const spec::Values* interpolation_of(const store::RunRecord& run) {
    const std::string method = "wise-ft";
    const auto& with = run.configuration.with;
    if (run.method == method) {
        return &run.configuration.parameters;
    }
    return with.contains(method) ? &with.at(method) : nullptr;
}

void record_interpolation(RunContext& context, train::LoadedModel& kept, const train::LoadedModel& pretrained) {
    const auto& splits = context.configuration.task.splits;
    std::map<std::string, TokenisedRows> rows;
    for (const auto& [name, split] : splits) {
        rows[name] = context.tokenise(split.rows, split.label_names);
    }
    std::map<std::string, std::vector<store::MixedModel>> curves;
    const auto& parameters = *interpolation_of(context.record);
    kept.walk_from(
        pretrained, spec::number_of(parameters, "mix"), spec::integer_of(parameters, "points"), [&](double mix) {
            for (const auto& [name, split] : splits) {
                const auto encoding = kept.encode(rows[name].tokens, {}, context.heartbeat.progress());
                curves[name].insert(
                    curves[name].begin(),
                    {mix, store::Scorer(context.configuration.task, name).scores(rows[name].labels, encoding.logits),
                     probe_rankme(spec::pooled(encoding.top(), kept.head_pooling()), split.probe_rows)});
            }
        });
    context.record.interpolation = std::move(curves);
}

} // namespace eigenscope::run
