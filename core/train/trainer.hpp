#pragma once

#include "core/base/progress.hpp"
#include "core/spec/encoding.hpp"
#include "core/spec/labels.hpp"
#include "core/spec/pairs.hpp"
#include "core/spec/sentence_model.hpp"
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
#include <string_view>
#include <vector>

namespace eigenscope::model {
struct Compute;
}

namespace eigenscope::train {

class DeviceCache;
class Task;

/// Returns how a kind of task is trained. An empty name means the default kind.
const Task& find_task(std::string_view kind);

/// Constants that a method computes from the pre-trained model before step 1, and the seconds that they took.
struct Targets {
    Matrix values;
    double seconds = 0;
};

/// Shares targets between runs. One cache serves one model and one list of training texts; the key says the rest
/// (layer, pooling, precision, device).
class TargetCache {
public:
    virtual ~TargetCache() = default;

    virtual std::optional<Targets> find(const std::string& key) = 0;
    virtual void keep(const std::string& key, const Targets& targets) = 0;
};

struct TrainingSetup {
    /// Must outlive the trainer, and `kept` if there is one.
    const Task* task = &find_task({});
    std::filesystem::path model_folder;
    /// Number of outputs of the head. With 0, the model has no head.
    int classes = 2;
    /// Whether to train the checkpoint's own head rather than a new one.
    bool keep_head = false;
    spec::TrainingSettings settings;
    std::string method;
    /// Resolved against the method's declaration.
    spec::Values parameters;
    /// The other methods that `method` is combined with.
    spec::MethodValues with;
    std::uint64_t seed = 0;
    /// What the model encodes separately: a text for each training row, or else the distinct texts of `pairs`. A pair
    /// that the model reads as one sequence is one text.
    std::vector<spec::Tokens> texts;
    spec::Pairs pairs;
    /// Set if these modules, and not the model's pooling alone, make a text's vector. Their weights are not trained.
    std::optional<spec::SentenceModel> modules;
    /// The rows' labels. Classes are indices among the head's outputs.
    spec::Labels labels;
    /// For debiasing: the bias-only model's output, rows × classes.
    Matrix bias_log_probabilities;
    /// Optional; must outlive the trainer.
    TargetCache* cache = nullptr;
    /// An optional cache, which must outlive the trainer. `model_hash` identifies this model's files in it.
    DeviceCache* kept = nullptr;
    std::string model_hash;
    /// If set, overrides the settings' device and precision, which lets a CPU take a GPU's code path.
    const model::Compute* compute = nullptr;

    std::size_t rows() const { return pairs.rows.empty() ? texts.size() : pairs.rows.size(); }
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
    /// The norm before clipping.
    double gradient_norm = 0;
    /// The top-layer [CLS] vectors of the batch's texts, as the training pass saw them.
    Matrix cls;
    /// Whether the update was replayed from a CUDA graph.
    bool replayed = false;
    /// If not empty, something that the user should know.
    std::string note;
};

/// Norms of the gradients of the objective's weighted terms, as root mean squares over a few batches.
struct GradientSizes {
    double task = 0;
    /// The norm of each method's penalty gradient.
    std::map<std::string, double> penalties;
    /// The mean task loss over the same batches.
    double task_loss = 0;
};

/// Fine-tunes one model, an update at a time. The caller decides when to evaluate, save or stop.
class Trainer {
public:
    /// Loads the pre-trained model. The method has not touched it until `start` or `resume`.
    Trainer(TrainingSetup setup, const Progress& progress);
    ~Trainer();

    /// `start` and `resume` may invalidate the reference. The model may be changed only after `finish`.
    const LoadedModel& model() const;
    LoadedModel& model();
    /// Number of updates made or queued.
    int step() const;
    int total_steps() const;

    void start(const Progress& progress);
    /// Called instead of `start`. Training continues, bit for bit, from what `save_for_resume` wrote after `step`
    /// updates.
    void resume(const spec::TensorSource& checkpoint, int step, const Progress& progress);

    /// Called instead of `start` and all updates. It takes what `save_weights` wrote after the same updates, and
    /// finishes.
    void finish_from(const spec::TensorSource& checkpoint, const Progress& progress);

    /// Queues the next update on the device. If memory runs out, this and later updates split their batches into
    /// smaller parts. All updates must be read before anything else is asked of the trainer or its model.
    void queue_update();
    /// Waits for the oldest unread update. If its loss or a gradient is not finite, this throws NotFinite with the
    /// batch's rows, and the weights and the step stay as they were before that update.
    Update read_update();
    int unread_updates() const;
    /// How many updates to leave unread, so that the device always has work.
    int updates_ahead() const;
    /// Queues one update and reads it.
    Update update();

    /// Measures the gradients on the next few batches, without affecting training. It is called after an update.
    /// Returns nothing if there is no penalty, or if memory runs out.
    std::optional<GradientSizes> gradient_sizes();
    /// Marks the current weights as those that `finish` restores. They are copied to the host's memory.
    void mark_best();
    /// Called after the last update. Sets the weights to those that the run keeps.
    void finish();

    /// Both need a started trainer. The penalty weights are by method, in the units of `lambda`.
    std::map<std::string, double> penalty_weights() const;
    std::int64_t trainable_parameters() const;

    /// Writes the tensors "weights/<name>".
    void save_weights(spec::TensorSink& checkpoint) const;
    /// Writes the weights, and "resume/<name>" for the optimiser and the method.
    void save_for_resume(spec::TensorSink& checkpoint) const;

private:
    friend class DeviceCache;
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace eigenscope::train
