#pragma once

#include "core/spec/model_config.hpp"
#include "core/store/scoring.hpp"
#include "core/text/tokenizer.hpp"
#include "core/train/loaded_model.hpp"

#include <memory>

namespace eigenscope::run {

/// The method whose code trains the run: `std` for the bias-only run and for the short names of debiasing.
std::string engine_method(const store::RunRecord& run);

/// The tokeniser folder of the run's trained model: an imported run's own, or else the workspace's copy of the base
/// model's.
std::filesystem::path tokenizer_folder(const store::Workspace& workspace, const store::RunConfiguration& configuration);

/// Returns the pre-trained model's tokeniser for step 0, and the trained model's for any other step.
text::Tokenizer tokenizer_at_step(const store::Workspace& workspace, const store::RunConfiguration& configuration,
                                  int step);

/// Loads the run's model from a checkpoint that its trainer saved.
std::unique_ptr<train::LoadedModel> load_run_model(const store::Workspace& workspace, const store::RunRecord& run,
                                                   const spec::TensorSource& checkpoint, const std::string& device,
                                                   const std::string& precision);

/// Loads a run's latest weights. Throws InputError if the run has none.
std::unique_ptr<train::LoadedModel> load_run_model(const store::Workspace& workspace, const store::RunRecord& run,
                                                   const std::string& device, const std::string& precision);

/// Loads the pre-trained model for step 0, or the trained one for the last step. Throws InputError for any other step.
std::unique_ptr<train::LoadedModel> model_at_step(const store::Workspace& workspace, const store::RunRecord& run,
                                                  int step, const std::string& device = "auto");

/// A model named on the command line: a hub id, a model folder or a run's folder.
class ModelSource {
public:
    ModelSource(const std::string& name, const std::string& device, const std::string& precision,
                const Progress& progress);

    const train::LoadedModel& model() const { return *model_; }
    /// The names of the head's outputs. Empty without a trained head.
    const std::vector<std::string>& outputs() const { return outputs_; }
    const analysis::TaskKind& kind() const { return *kind_; }
    /// Sets the kind of task, for a head that does not state it. Throws InputError if a run has another kind, or if the
    /// head does not fit this kind.
    void take_kind(const analysis::TaskKind& kind);
    /// False for a head of several outputs whose config.json has no problem_type.
    bool states_kind() const { return states_kind_; }
    /// A run's `max_length`, or else the longest length that the model and its tokeniser allow.
    int usual_length() const;
    /// Whether the model was trained on pairs of texts, which is known only for a run.
    std::optional<bool> reads_pairs() const { return reads_pairs_; }
    /// Throws InputError if the model does not support `max_length`.
    text::Tokenizer tokenizer(int max_length, const Progress& progress) const;

    bool is_run() const { return !run_folder_.empty(); }
    /// Whether the model is that of a run that was trained on pairs.
    bool embeds() const { return embedding_.has_value(); }
    /// How the checkpoint, or the one that a run started from, compares texts. If that folder is gone, there is nothing
    /// but a note.
    std::optional<spec::SentenceModel> sentence_model(const Progress& progress) const;

    /// Keeps the share `mix` of a run's fine-tuned weights, and takes the rest from the pre-trained ones. Throws
    /// InputError unless the model is a run's.
    void mix_with_pretrained(double mix, const Progress& progress);

    /// Fills a new or empty folder with what `transformers` and sentence-transformers need, the tokeniser included.
    void export_to(const std::filesystem::path& folder, const Progress& progress) const;

private:
    /// The files of sentence-transformers, with any prompts of the run's own.
    std::map<std::string, std::string> sentence_files(const spec::SentenceModel& model) const;

    /// Empty for a model that does not come from a run.
    std::filesystem::path run_folder_;
    /// The folder with the model's config.json.
    std::filesystem::path folder_;
    std::filesystem::path tokenizer_folder_;
    /// For a run, this is the folder that it started from.
    std::filesystem::path checkpoint_folder_;
    std::vector<std::string> outputs_;
    const analysis::TaskKind* kind_ = nullptr;
    bool states_kind_ = true;
    bool follows_checkpoint_ = true;
    /// The run's `max_length`, or 0 for a model that does not come from a run.
    int run_length_ = 0;
    std::optional<bool> reads_pairs_;
    std::optional<store::Embedding> embedding_;
    std::unique_ptr<train::LoadedModel> model_;
};

} // namespace eigenscope::run
