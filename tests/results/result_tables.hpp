#pragma once

#include "core/results/tables/study_results.hpp"
#include "tests/support/fixtures.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace eigenscope::results {

/// A workspace of runs with given scores.
class ResultTables : public testing::Test {
protected:
    /// `score` is in per cent, and the majority class scores 20.
    void add_run(const std::string& task, const std::string& series, int seed, double score,
                 const std::string& rows = "rows") {
        if (study.conditions.empty() || study.conditions.back().task != task) {
            study.conditions.push_back({.task = task, .metric = "accuracy", .split_hashes = {{"eval", "rows"}}});
        }
        if (std::ranges::count(study.series, series) == 0) {
            study.series.push_back(series);
        }
        store::RunRecord run{
            {.id = std::to_string(study.runs.size()), .method = "std", .seed = seed},
            {.status = store::Status::finished},
            {.scores = {{"eval", {{"accuracy", score / 100}}}}, .majority_scores = {{"eval", {{"accuracy", 0.2}}}}}};
        run.configuration.task.splits["eval"].rows.hash = rows;
        workspace.run(run.id).write(run);
        study.runs.push_back({run.id, study.conditions.size() - 1, series});
    }

    /// Changes the record of the run that was added last.
    void amend(const std::function<void(store::RunRecord&)>& change) const {
        auto run = workspace.read_run(study.runs.back().id);
        change(run);
        workspace.run(run.id).write(run);
    }

    /// Gives the run that was added last a final snapshot of these rows, all of which are probe rows.
    void store_snapshot(store::EmbeddingSet set) {
        const std::size_t rows = set.cls.rows;
        const analysis::Spectrum spectrum = analysis::spectrum(set.cls);
        const store::LayerSpectrum layer{spectrum.gram, spectrum.centred, spectrum.mean_norm};
        std::vector<std::int64_t> all(rows);
        std::iota(all.begin(), all.end(), 0);
        set.label.resize(rows, -1);
        set.row = all;
        store::write_snapshot(workspace.run(study.runs.back().id).snapshot_path(0), 0,
                              {{"eval", {.set = set, .index = all, .probe = all, .cls_spectra = {layer}}}});
        amend([&](store::RunRecord& run) {
            run.diversity["eval"].cls = {.n = rows,
                                         .gm = {{5, analysis::geometric_mean(spectrum.gram, 5)}},
                                         .hm = {{5, analysis::harmonic_mean(spectrum.gram, 5)}},
                                         .rankme = analysis::rankme(spectrum.gram)};
        });
    }

    Table table(const std::string& name) const {
        workspace.write_study(study);
        const auto found = table_named(open_source(workspace, study.name), name);
        return found ? *found : throw std::runtime_error("no table " + name);
    }

    std::vector<std::string> row(const std::string& name, std::size_t index) const {
        std::vector<std::string> texts;
        std::ranges::transform(table(name).rows.at(index), std::back_inserter(texts), &Cell::text);
        return texts;
    }

    test::ScratchFolder folder;
    store::Workspace workspace = store::Workspace::create(folder.path());
    store::StudyRecord study{.name = "test", .baseline = "A"};
};

} // namespace eigenscope::results
