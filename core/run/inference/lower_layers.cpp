#include "core/run/inference/lower_layers.hpp"

#include "core/analysis/measures/spectrum.hpp"
#include "core/run/models/model_source.hpp"
#include "core/run/run_context.hpp"
#include "core/snapshot/spectra.hpp"
#include "core/spec/splits.hpp"
#include "core/text/tokenizer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::run {
namespace {

/// The margin allows for another device or precision than the run had.
bool has_spectrum(const Matrix& vectors, const std::vector<double>& stored) {
    const std::vector<double> own = analysis::spectrum(vectors).gram;
    return std::abs(analysis::rankme(own) / analysis::rankme(stored) - 1) < 0.05 &&
           std::abs(own.at(0) / stored.at(0) - 1) < 0.05;
}

store::SplitSnapshot with_lower_layers(const RowSource& source, const store::RunRecord& run,
                                       const train::LoadedModel& model, int step, const spec::SplitName& split) {
    const store::RunConfiguration& settings = run.configuration;
    store::SplitSnapshot snapshot = store::read_snapshot(source.workspace.run(run.id).snapshot_path(step), split,
                                                         store::SnapshotParts::without_vectors);
    const store::Split& stored = settings.task.splits.at(split);
    const TokenisedRows rows = source.tokenise(stored.rows, stored.label_names);
    std::vector<spec::Tokens> probe_rows(snapshot.probe.size());
    std::ranges::transform(snapshot.probe, probe_rows.begin(),
                           [&](std::int64_t position) { return rows.tokens.at(snapshot.index.at(position)); });
    std::vector<int> layers(settings.model.layers);
    std::iota(layers.begin(), layers.end(), 0);
    snapshot.layers =
        encode_layers(model, settings.model.layers, probe_rows, layers, source.progress, rows.padded_length).layers;
    if (!has_spectrum(snapshot.layers.at(settings.model.layers).mean, snapshot.mean_spectra.back().gram)) {
        throw InputError("the weights of step {} have changed since the run {} was made", step, run.id);
    }
    return snapshot;
}

store::SplitSnapshot training_snapshot(const RowSource& source, const store::RunRecord& run,
                                       const train::LoadedModel& model, int step) {
    constexpr std::size_t most_rows = 5000;
    const store::TaskSettings& task = run.configuration.task;
    if (task.train.count == 0) {
        throw InputError("the run {} has no training rows", run.id);
    }
    if (task.embedding) {
        throw InputError("the training rows of the run {} are pairs, which cannot be mapped; map its other splits",
                         run.id);
    }
    store::Split split = task.splits.at(spec::eval_split);
    split.probe_rows = spec::integer_of(run.configuration.storage, "probe_rows");
    const TokenisedRows rows = source.tokenise(task.train, split.label_names);
    store::SplitSnapshot snapshot =
        encode_split(model, run.configuration.model.layers, split, rows,
                     rows.rows.size() <= most_rows ? Coverage::all_rows : Coverage::probe_rows, source.progress);
    snapshot::measure_spectra(snapshot, nullptr, source.progress);
    if (step == 0 && (!task.keeps_head || run.configuration.imported)) {
        snapshot.set.logits = {};
    }
    store::add_predictions(snapshot.set, task, split);
    return snapshot;
}

} // namespace

void write_lower_layers(const std::filesystem::path& run_folder, int step, const spec::SplitName& split,
                        const std::filesystem::path& out, const Progress& progress) {
    const store::Workspace workspace = store::Workspace::of_run(run_folder);
    const store::RunRecord run = store::RunFolder(run_folder).read();
    const auto model = model_at_step(workspace, run, step);
    const auto tokenizer = tokenizer_at_step(workspace, run.configuration, step);
    const RowSource source{workspace, run.configuration, tokenizer, progress};
    // For the training rows, the evaluation rows serve only to check that the weights still match the snapshot.
    store::SplitSnapshot snapshot =
        with_lower_layers(source, run, *model, step, split == spec::train_split ? spec::eval_split : split);
    if (split == spec::train_split) {
        snapshot = training_snapshot(source, run, *model, step);
    }
    snapshot.layers.erase(run.configuration.model.layers);
    store::write_snapshot(out, step, {{split, snapshot}});
}

} // namespace eigenscope::run
