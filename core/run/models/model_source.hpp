#pragma once

#include "core/data/dataset.hpp"
#include "core/spec/model_config.hpp"
#include "core/store/scoring.hpp"
#include "core/text/tokenizer.hpp"
#include "core/train/loaded_model.hpp"

#include <memory>

namespace eigenscope::run {

/// The method whose code trains the run: `std` for the bias-only run and for the short names of debiasing.
std::string engine_method(const store::RunRecord& run);

/// Of the run's trained model: an import's own, or else the workspace's copy of the base model's.
std::filesystem::path tokenizer_folder(const store::Workspace& workspace, const store::RunConfiguration& configuration);

/// Of the run's pre-trained model for step 0, and of its trained one for any other.
text::Tokenizer tokenizer_at_step(const store::Workspace& workspace, const store::RunConfiguration& configuration,
                                  int step);

/// With weights as the run's trainer saved them.
std::unique_ptr<train::LoadedModel> load_run_model(const store::Workspace& workspace, const store::RunRecord& run,
                                                   const spec::TensorSource& checkpoint, const std::string& device,
                                                   const std::string& precision);

/// A run's latest weights. Throws InputError if it has none.
std::unique_ptr<train::LoadedModel> load_run_model(const store::Workspace& workspace, const store::RunRecord& run,
                                                   const std::string& device, const std::string& precision);

/// The pre-trained model for step 0, and the run's for its last. Throws InputError for any other.
std::unique_ptr<train::LoadedModel> model_at_step(const store::Workspace& workspace, const store::RunRecord& run,
                                                  int step, const std::string& device = "auto");

/// A model named on the command line: a hub id, a model folder or a run's folder.
class ModelSource {
public:
    ModelSource(const std::string& name, const std::string& device, const std::string& precision,
                const Progress& progress);

    const train::LoadedModel& model() const { return *model_; }
    /// Empty without a trained head.
    const std::vector<std::string>& outputs() const { return outputs_; }
    const analysis::TaskKind& kind() const { return *kind_; }
    /// For a head that does not say what it predicts. Throws InputError for a run of another kind, or a head that
    /// cannot be of this one.
    void take_kind(const analysis::TaskKind& kind);
    /// False for a head of several outputs whose config.json has no problem_type.
    bool states_kind() const { return states_kind_; }
    /// A run's own, or else the most that the model and its tokeniser allow.
    int usual_length() const;
    /// Known only for a run.
    std::optional<bool> reads_pairs() const { return reads_pairs_; }
    /// Throws InputError for a length that the model lacks.
    text::Tokenizer tokenizer(int max_length, const Progress& progress) const;

    /// With logits only where the model has a trained head. Throws InputError for a length that the model lacks.
    store::EmbeddingSet embed(const data::Dataset& dataset, int max_length, const Progress& progress,
                              bool mean_padding = false) const;

    /// Fills a new or empty folder with what `transformers` needs, the tokeniser included.
    void export_to(const std::filesystem::path& folder, const Progress& progress) const;

private:
    /// Has the configuration.
    std::filesystem::path folder_;
    std::filesystem::path tokenizer_folder_;
    std::vector<std::string> outputs_;
    const analysis::TaskKind* kind_ = nullptr;
    bool states_kind_ = true;
    bool follows_checkpoint_ = true;
    /// 0 for a model that is no run.
    int run_length_ = 0;
    std::optional<bool> reads_pairs_;
    std::unique_ptr<train::LoadedModel> model_;
};

} // namespace eigenscope::run
