#pragma once

#include "core/data/dataset.hpp"
#include "core/store/snapshot.hpp"
#include "core/store/workspace.hpp"
#include "core/train/loaded_model.hpp"

#include <memory>

namespace eigenscope::run {

/// The method whose code trains the run: `std` for the bias-only run and for the short names of debiasing.
std::string engine_method(const store::RunRecord& run);

/// A run's latest weights. Throws InputError if it has none.
std::unique_ptr<train::LoadedModel> load_run_model(const store::Workspace& workspace, const store::RunRecord& run,
                                                   const std::string& device, const std::string& precision);

/// A model named on the command line: a hub id, a model folder or a run's folder.
class ModelSource {
public:
    ModelSource(const std::string& name, const std::string& device, const std::string& precision,
                const Progress& progress);

    const train::LoadedModel& model() const { return *model_; }

    /// With logits only where the model has a trained head. Throws InputError for a length that the model lacks.
    store::EmbeddingSet embed(const data::Dataset& dataset, int max_length, const Progress& progress) const;

    /// Fills a new or empty folder with what `transformers` needs, the tokeniser included.
    void export_to(const std::filesystem::path& folder) const;

private:
    /// Has the configuration and the tokeniser.
    std::filesystem::path folder_;
    /// Empty without a trained head.
    std::vector<std::string> outputs_;
    std::unique_ptr<train::LoadedModel> model_;
};

} // namespace eigenscope::run
