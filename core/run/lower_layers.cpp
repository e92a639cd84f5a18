#include "core/run/lower_layers.hpp"

#include "core/analysis/spectrum.hpp"
#include "core/run/model_source.hpp"
#include "core/text/tokenizer.hpp"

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

} // namespace

void write_lower_layers(const std::filesystem::path& run_folder, int step, const std::string& split,
                        const std::filesystem::path& out, const Progress& progress) {
    const store::Workspace workspace = store::Workspace::of_run(run_folder);
    const store::RunFolder folder(run_folder);
    const store::RunRecord run = folder.read();
    const store::RunConfiguration& settings = run.configuration;
    store::SplitSnapshot snapshot =
        store::read_snapshot(folder.snapshot_path(step), split, store::SnapshotParts::without_vectors);
    const std::vector<store::Row> rows = workspace.read_rows(settings.task.splits.at(split).rows);
    std::vector<data::Example> examples;
    for (const std::int64_t position : snapshot.probe) {
        const store::Row& row = rows.at(snapshot.index.at(position));
        examples.push_back({row.text, row.text_pair});
    }
    std::vector<int> layers(settings.model.layers);
    std::iota(layers.begin(), layers.end(), 0);

    const text::Tokenizer tokenizer(workspace.model_folder(settings.model));
    const auto tokens = tokenizer.encode_all(examples, spec::integer_of(settings.training, "max_length"), progress);
    snapshot.layers = model_at_step(workspace, run, step)->encode(tokens, layers, progress).layers;
    if (!has_spectrum(snapshot.layers.at(settings.model.layers).mean, snapshot.mean_spectra.back().gram)) {
        throw InputError("the weights of step {} have changed since the run {} was made", step, run.id);
    }
    snapshot.layers.erase(settings.model.layers);
    store::write_snapshot(out, step, {{split, snapshot}});
}

} // namespace eigenscope::run
