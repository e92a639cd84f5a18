#include "core/run/lower_layers.hpp"

#include "core/analysis/spectrum.hpp"
#include "core/run/encoded_split.hpp"
#include "core/run/model_source.hpp"
#include "core/text/tokenizer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::run {
namespace {

std::unique_ptr<train::LoadedModel> model_at_step(const store::Workspace& workspace, const store::RunRecord& run,
                                                  int step) {
    const std::string& precision = spec::choice_of(run.configuration.training, "precision");
    if (step == 0) {
        const std::string& folder = run.configuration.model.folder;
        if (!std::filesystem::exists(folder)) {
            throw InputError("the pre-trained weights are no longer in {}", folder);
        }
        return std::make_unique<train::LoadedModel>(folder, "auto", precision);
    }
    if (run.status != store::Status::finished || step != run.total_steps) {
        throw InputError("only step 0 and the last step of a finished run have weights, not step {}", step);
    }
    return load_run_model(workspace, run, "auto", precision);
}

/// The margin allows for another device or precision than the run had.
bool has_spectrum(const Matrix& vectors, const std::vector<double>& stored) {
    const std::vector<double> own = analysis::spectrum(vectors).gram;
    return std::abs(analysis::rankme(own) / analysis::rankme(stored) - 1) < 0.05 &&
           std::abs(own.at(0) / stored.at(0) - 1) < 0.05;
}

std::vector<spec::Tokens> tokens_of(const store::Workspace& workspace, const store::RunRecord& run,
                                    const std::vector<store::Row>& rows, const Progress& progress) {
    std::vector<data::Example> examples(rows.size());
    std::ranges::transform(rows, examples.begin(),
                           [](const store::Row& row) { return data::Example{row.text, row.text_pair}; });
    return text::Tokenizer(workspace.model_folder(run.configuration.model))
        .encode_all(examples, spec::integer_of(run.configuration.training, "max_length"), progress);
}

store::SplitSnapshot with_lower_layers(const store::Workspace& workspace, const store::RunRecord& run,
                                       const train::LoadedModel& model, int step, const std::string& split,
                                       const Progress& progress) {
    const store::RunConfiguration& settings = run.configuration;
    store::SplitSnapshot snapshot =
        store::read_snapshot(workspace.run(run.id).snapshot_path(step), split, store::SnapshotParts::without_vectors);
    const std::vector<store::Row> rows = workspace.read_rows(settings.task.splits.at(split).rows);
    std::vector<store::Row> probe_rows(snapshot.probe.size());
    std::ranges::transform(snapshot.probe, probe_rows.begin(),
                           [&](std::int64_t position) { return rows.at(snapshot.index.at(position)); });
    std::vector<int> layers(settings.model.layers);
    std::iota(layers.begin(), layers.end(), 0);
    snapshot.layers = model.encode(tokens_of(workspace, run, probe_rows, progress), layers, progress).layers;
    if (!has_spectrum(snapshot.layers.at(settings.model.layers).mean, snapshot.mean_spectra.back().gram)) {
        throw InputError("the weights of step {} have changed since the run {} was made", step, run.id);
    }
    return snapshot;
}

store::SplitSnapshot training_snapshot(const store::Workspace& workspace, const store::RunRecord& run,
                                       const train::LoadedModel& model, int step, const Progress& progress) {
    constexpr std::size_t most_rows = 5000;
    const store::TaskSettings& task = run.configuration.task;
    store::Split split = task.splits.at("eval");
    split.probe_rows = spec::integer_of(run.configuration.storage, "probe_rows");
    TokenisedRows rows{.rows = workspace.read_rows(task.train)};
    if (rows.rows.empty()) {
        throw InputError("the run {} has no training rows", run.id);
    }
    rows.tokens = tokens_of(workspace, run, rows.rows, progress);
    for (const store::Row& row : rows.rows) {
        const auto label = std::ranges::find(split.label_names, row.label);
        rows.labels.push_back(label == split.label_names.end() ? -1 : label - split.label_names.begin());
    }
    store::SplitSnapshot snapshot =
        encode_split(model, run.configuration.model.layers, split, rows,
                     rows.rows.size() <= most_rows ? Coverage::all_rows : Coverage::probe_rows, nullptr, progress);
    if (step == 0 && (!task.keeps_head || run.configuration.imported)) {
        snapshot.set.logits = {};
    }
    snapshot.set.logit_names = task.outputs;
    snapshot.set.prediction = predictions_of(snapshot.set.logits, split);
    for (auto* spectra : {&snapshot.cls_spectra, &snapshot.mean_spectra}) {
        for (store::LayerSpectrum& layer : *spectra) {
            layer.cka = store::undefined;
        }
    }
    return snapshot;
}

} // namespace

void write_lower_layers(const std::filesystem::path& run_folder, int step, const std::string& split,
                        const std::filesystem::path& out, const Progress& progress) {
    const store::Workspace workspace = store::Workspace::of_run(run_folder);
    const store::RunRecord run = store::RunFolder(run_folder).read();
    const auto model = model_at_step(workspace, run, step);
    // For the training rows, the evaluation rows only show that the weights are still the snapshot's.
    store::SplitSnapshot snapshot =
        with_lower_layers(workspace, run, *model, step, split == "train" ? "eval" : split, progress);
    if (split == "train") {
        snapshot = training_snapshot(workspace, run, *model, step, progress);
    }
    snapshot.layers.erase(run.configuration.model.layers);
    store::write_snapshot(out, step, {{split, snapshot}});
}

} // namespace eigenscope::run
