#pragma once

#include "core/base/progress.hpp"
#include "core/spec/answers.hpp"
#include "core/spec/encoding.hpp"
#include "core/spec/tensors.hpp"
#include "core/spec/tokens.hpp"
#include "core/spec/training.hpp"
#include "core/train/loaded_model.hpp"

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace eigenscope::model {
struct Compute;
}

namespace eigenscope::train {

class Kept;

/// Constants that a method computes from the pre-trained model before step 1, and what they cost.
struct Targets {
    Matrix values;
    double seconds = 0;
};

/// Shares targets between runs. One cache serves one model and one list of training rows; the key says the rest
/// (layer, pooling, precision, device).
class TargetCache {
public:
    virtual ~TargetCache() = default;

    virtual std::optional<Targets> find(const std::string& key) = 0;
    virtual void keep(const std::string& key, const Targets& targets) = 0;
};

struct TrainingSetup {
    std::filesystem::path model_folder;
    /// The head's outputs.
    int classes = 2;
    /// Whether to train the checkpoint's own head rather than a new one.
    bool keep_head = false;
    spec::TrainingSettings settings;
    std::string method;
    /// Resolved against the method's declaration.
    spec::Values parameters;
    /// The methods that it is combined with.
    spec::MethodValues with;
    std::uint64_t seed = 0;
    std::vector<spec::Tokens> rows;
    /// For each row, the index of its class among the head's outputs.
    std::vector<int> labels;
    spec::Loss loss = spec::Loss::cross_entropy;
    /// In place of `labels` for the other losses: rows × outputs.
    Matrix targets;
    /// For debiasing: the bias-only model's output, rows × classes.
    Matrix bias_log_probabilities;
    /// Optional; must outlive the trainer.
    TargetCache* cache = nullptr;
    /// Optional, with the hash that tells this model's files from others; must outlive the trainer.
    Kept* kept = nullptr;
    std::string model_hash;
    /// Optional: in place of the settings' device and precision, which lets a CPU take a GPU's path.
    const model::Compute* compute = nullptr;
};

/// What one update did. The fields up to `seconds` are those of a step event.
struct Update {
    int step = 0;
    double loss = 0;
    double task_loss = 0;
    double penalty = 0;
    std::int64_t tokens = 0;
    double seconds = 0;
    double learning_rate = 0;
    /// Before clipping.
    double gradient_norm = 0;
    /// The batch's top-layer [CLS] vectors, as the training pass saw them.
    Matrix cls;
    /// Whether a graph made it.
    bool replayed = false;
    /// If not empty, something that the user should know.
    std::string note;
};

/// Norms of the gradients of the objective's weighted terms, as root mean squares over a few batches.
struct GradientSizes {
    double task = 0;
    /// By method.
    std::map<std::string, double> penalties;
    /// The mean over those batches.
    double task_loss = 0;
};

/// Fine-tunes one model, an update at a time. The caller decides when to look, save or stop.
class Trainer {
public:
    /// Loads the pre-trained model. The method has not touched it until `start` or `resume`.
    Trainer(TrainingSetup setup, const Progress& progress);
    ~Trainer();

    /// Starting or resuming may replace it. It is to be changed only after the finish.
    const LoadedModel& model() const;
    LoadedModel& model();
    /// The updates made or under way.
    int step() const;
    int total_steps() const;

    void start(const Progress& progress);
    /// In place of `start`: continues, bit for bit, from what `save_for_resume` wrote after `step` updates.
    void resume(const spec::TensorSource& checkpoint, int step, const Progress& progress);

    /// Hands the next update to the device. Where memory runs out, this and later ones take the same batch in smaller
    /// parts. All updates must be read before anything else is asked of the trainer or its model.
    void queue_update();
    /// Waits for the oldest unread update. If its loss or a gradient is not finite, this throws NotFinite with the
    /// batch's rows, and the weights and the step are those before it.
    Update read_update();
    int unread_updates() const;
    /// How many to leave unread, so that the device always has work.
    int updates_ahead() const;
    /// Queues one and reads it.
    Update update();

    /// After an update, on the batches that follow it; training goes on as it would have. Nothing without a penalty,
    /// or if memory runs out.
    std::optional<GradientSizes> gradient_sizes();
    /// Makes the present weights those that `finish` goes back to. They are copied to the host's memory.
    void mark_best();
    /// After the last update: makes the weights those that the run keeps.
    void finish();

    /// Both once it has started. The weights are by method, in the units of `lambda`.
    std::map<std::string, double> penalty_weights() const;
    std::int64_t trainable_parameters() const;

    /// Writes the tensors "weights/<name>".
    void save_weights(spec::TensorSink& checkpoint) const;
    /// Writes the weights, and "resume/<name>" for the optimiser and the method.
    void save_for_resume(spec::TensorSink& checkpoint) const;

private:
    friend class Kept;
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace eigenscope::train
