#pragma once

#include "core/run/worker/worker_cache.hpp"
#include "core/snapshot/encoded_split.hpp"
#include "core/spec/model_config.hpp"
#include "core/store/heartbeat.hpp"
#include "core/store/scoring.hpp"
#include "core/text/tokenizer.hpp"
#include "core/train/loaded_model.hpp"

namespace eigenscope::run {

using snapshot::Coverage;
using LabelNames = std::optional<std::vector<std::string>>;

/// Rows of the workspace, as the model reads them.
struct TokenisedRows : snapshot::LabelledRows {
    std::vector<spec::Tokens> tokens;
    /// The length to which rows are padded for [MEAN] pooling, or 0 for no padding.
    int padded_length = 0;
    /// For the training rows of an embedding model. `tokens` then holds their distinct texts.
    spec::Pairs pairs;

    double tokens_per_epoch() const;
};

/// The part of a cache key that says how the task embeds its texts. It is empty for a task with a head.
std::string embedding_key(const store::TaskSettings& task);

/// Reads and tokenises a run's rows, for its engine or for any later reader.
struct RowSource {
    const store::Workspace& workspace;
    const store::RunConfiguration& configuration;
    const text::Tokenizer& tokenizer;
    const Progress& progress;

    /// Labels are indices into `label_names`. Without names, the labels are not read. With names, a task that is scored
    /// from vectors gets the tokens of its first texts alone. Throws InputError if the stored rows are not those that
    /// the run was planned with.
    TokenisedRows tokenise(const store::RowsRef& rows, const LabelNames& label_names) const;
    /// The training rows of an embedding model.
    TokenisedRows tokenise_pairs() const;
};

/// What every part of a running run needs. Its holder has the run's lock.
struct RunContext {
    RunContext(store::Workspace in_workspace, store::RunFolder run_folder, store::RunRecord& run,
               store::Heartbeat& run_heartbeat, WorkerCache& shared_cache);

    store::Workspace workspace;
    store::RunFolder folder;
    store::RunRecord& record;
    const store::RunConfiguration& configuration;
    store::Heartbeat& heartbeat;
    WorkerCache& worker_cache;
    text::Tokenizer tokenizer;
    /// Identifies the version of the tokeniser's files that was read.
    std::string tokenizer_key;

    /// Replaces the base model's tokeniser with the one in the folder `from`.
    void read_tokenizer(const std::filesystem::path& from);
    const std::string& setting(std::string_view name) const { return spec::choice_of(configuration.training, name); }
    spec::ModelConfig model_config() const;
    TokenisedRows tokenise(const store::RowsRef& rows, const LabelNames& label_names) const;

    TokenisedRows training_rows() const;

    /// Throws InputError unless the model, and any checkpoints to import, are as they were when the run got its id.
    void check_weights() const;
    /// Records the device, precision and loaded tensors in run.json. Must be called before `cache_path`.
    void record_model(const train::LoadedModel& model);
    /// Where to cache something that the pre-trained model computes; `subject` says what, and from which rows.
    std::filesystem::path cache_path(std::string_view kind, const std::string& subject) const;
};

/// Does what `LoadedModel::encode` does, with the layers numbered as in a model of `top_layer` layers. A model of
/// another depth gives its layer at the same share of its own.
spec::Encoding encode_layers(const train::LoadedModel& model, int top_layer, std::span<const spec::Tokens> rows,
                             const std::vector<int>& layers, const Progress& progress, int padded_length);

/// Encodes a split's rows with the model, as `snapshot::encode_split` describes.
store::SplitSnapshot encode_split(const train::LoadedModel& model, int top_layer, const store::Split& split,
                                  const TokenisedRows& rows, Coverage coverage, const Progress& progress);

} // namespace eigenscope::run
