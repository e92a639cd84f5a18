#pragma once

#include "core/spec/pairs.hpp"
#include "core/spec/parameter.hpp"
#include "core/spec/splits.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::store {

struct ModelRef {
    /// The hub id or folder, as the study gave it.
    std::string name;
    /// The folder of the weights when the run was last planned. Only training needs them.
    std::string folder;
    /// A hash of the configuration, tokeniser and weights. It names the workspace's copy of the configuration and
    /// tokeniser.
    std::string hash;
    int layers = 0;
    int hidden_size = 0;
    /// "cls" or "mean" if the checkpoint's sentence-transformers files say how it pools, and otherwise empty.
    std::string sentence_pooling;
};

/// Rows that the workspace holds.
struct RowsRef {
    /// The file's name in the workspace's data folder. Workspace::read_rows reads it.
    std::string file;
    /// A hash of the texts and labels, in order.
    std::string hash;
    std::size_t count = 0;

    bool operator==(const RowsRef& other) const { return hash == other.hash; }
};

/// Rows to score, and how to score them.
struct Split {
    RowsRef rows;
    std::vector<std::string> label_names;
    /// For each output of the head, the index of the label that it stands for, or −1 for none.
    std::vector<int> output_labels;
    /// The index of the class whose F1 is reported, or −1 for none.
    int positive = -1;
    /// Whether outputs that stand for one label add up their probabilities, rather than the largest output deciding.
    bool sums_outputs = false;
    /// How many of the rows the spectra are taken on.
    std::size_t probe_rows = 0;
    /// In retrieval, the corpus that the rows search.
    RowsRef documents;

    bool operator==(const Split&) const = default;
};

/// Another task, for a linear head on the frozen encoder.
struct TransferTask {
    RowsRef train;
    Split eval;

    bool operator==(const TransferTask&) const = default;
};

/// How texts become the vectors that are compared.
struct Embedding {
    /// Texts that are put before each row's first text, and before its second text or each document.
    std::string query_prompt;
    std::string document_prompt;
    std::string pooling = "mean";
    /// False if vectors are compared by their inner product, and not by their cosine.
    bool normalised = true;
    int max_length = 0;
    /// The length of a first text, or 0 if `max_length` applies.
    int query_length = 0;
    /// A hash of the checkpoint's sentence-transformers modules, if they make the vectors in place of `pooling`.
    std::string modules;

    const std::string& prompt_of(spec::Side side) const {
        return side == spec::Side::first ? query_prompt : document_prompt;
    }
    int length_of(spec::Side side) const {
        return side == spec::Side::first && query_length > 0 ? query_length : max_length;
    }
    bool operator==(const Embedding&) const = default;
};

/// Something else that the model must still do, which is scored from its vectors.
struct RetentionTask : Embedding {
    /// A kind of task that is scored from vectors, and the one of its metrics that judges the model.
    std::string kind;
    std::string metric;
    /// The pairs of texts, or the queries.
    Split eval;

    bool operator==(const RetentionTask&) const = default;
};

/// The retention task that every run has, and its held-out rows, which serve only to choose among settings.
inline const std::string general_set = "general";
inline const std::string general_holdout_set = "general-holdout";

struct TaskSettings {
    std::string name;
    std::string kind = "classification";
    std::string metric;
    /// The score at or below which a run has failed, if it replaces the majority class's score.
    std::optional<double> failure_threshold;
    /// The task's name for each output of the head.
    std::vector<std::string> outputs;
    bool keeps_head = false;
    /// Set if the task is scored from vectors. The model then has no head.
    std::optional<Embedding> embedding;
    /// The evaluation file's columns that the texts came from. Release 0.1.0 left this empty.
    std::vector<std::string> text_columns;
    std::int64_t data_seed = 0;
    double label_noise = 0;
    RowsRef train;
    std::map<spec::SplitName, Split> splits;
    std::map<std::string, TransferTask> probes;
    /// The [training] keys of each transfer task that also gets a trained layer.
    std::map<std::string, spec::Values> trained_probes;
    std::map<std::string, RetentionTask> retention;
    /// The number of mixes on the path back to the pre-trained weights that the user had traced, or 0.
    int path_points = 0;
    /// For a bias-only run: the rows that it gives its probabilities for.
    std::optional<RowsRef> predicts;
    /// The id of the bias-only run that must finish first, if any.
    std::string bias_run;
    /// The [training] keys for fresh heads on the frozen encoder; empty if none are retrained.
    spec::Values head_training;
    bool direct_probe = false;

    int head_outputs() const { return embedding ? 0 : static_cast<int>(outputs.size()); }
};

/// A Hugging Face Trainer's output folder, or a single checkpoint, which takes the place of training.
struct ImportSource {
    std::string folder;
    /// The steps of the folder's checkpoints, in ascending order, up to the one that is scored.
    std::vector<int> steps;
    /// The step whose model lies in the folder itself, rather than in a checkpoint-N; 0 for none.
    int top_step = 0;
    /// The path of the imported tokeniser, relative to `folder`. Empty if the base model's tokeniser is used.
    std::string tokenizer;

    /// Whether it is a model to compare with the base, which need not have been trained on the task.
    bool compared = false;
    /// Set only if its architecture is not the base model's.
    int layers = 0;
    int hidden_size = 0;
    /// By retention task, how the checkpoint embeds texts where that is not as the base model does.
    std::map<std::string, Embedding> embeddings;

    std::filesystem::path checkpoint_folder(int step) const {
        return std::filesystem::path(folder) / (step == top_step ? "" : "checkpoint-" + std::to_string(step));
    }
};

/// Everything that the engine needs for a run, with no default left to look up.
struct RunConfiguration {
    ModelRef model;
    TaskSettings task;
    int method_revision = 0;
    spec::Values parameters;
    /// The other methods that the run's method is combined with.
    spec::MethodValues with;
    spec::Values training;
    /// The pooling that the head reads, as set in `training` or else by the checkpoint.
    std::string head_pooling = "cls";
    spec::Values storage;
    /// False where the study would delete the final weights unread.
    bool needs_weights = true;
    /// Layers below the top whose vectors the snapshots keep.
    std::vector<int> stored_layers;
    /// The folder for checkpoints of an unfinished run, if not the run's own.
    std::string scratch;
    std::optional<ImportSource> imported;
};

/// What the planner asks for.
struct RunPlan {
    std::string id;
    std::string method;
    std::int64_t seed = 0;
    /// When a run that keeps its best step finishes, the engine sets this to that step.
    int total_steps = 0;
    RunConfiguration configuration;

    /// The run's methods in one string, such as "repina-i + lora".
    std::string methods_text() const;
    bool is_compared() const { return configuration.imported && configuration.imported->compared; }
    /// Whether it is one checkpoint, which stands at step 1 because its training is not known.
    bool is_lone_checkpoint() const { return is_compared() && total_steps == 1; }
    bool has_other_architecture() const { return configuration.imported && configuration.imported->layers > 0; }
};

} // namespace eigenscope::store
