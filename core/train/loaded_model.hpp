#pragma once

#include "core/base/progress.hpp"
#include "core/spec/encoding.hpp"
#include "core/spec/parameter.hpp"
#include "core/spec/pooling.hpp"
#include "core/spec/sentence_model.hpp"
#include "core/spec/tensors.hpp"
#include "core/spec/tokens.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace eigenscope::train {

/// What became of a checkpoint's tensors, by name.
struct LoadReport {
    std::vector<std::string> loaded;
    std::vector<std::string> ignored;
    std::vector<std::string> initialised;
};

/// Where and how a model computes, with `auto` resolved.
struct Runtime {
    std::string device;
    std::string device_name;
    std::string precision;
    std::string libtorch_version;
    int threads = 1;
};

/// Number of GPUs that this process can use.
int gpu_count();

/// Throws InputError unless the folder's checkpoint loads. It uses no GPU, since any may be full or in use by someone
/// else.
void check_checkpoint(const std::filesystem::path& folder);

/// A run's weights, with what is needed to rebuild the model that they belong to.
struct TrainedWeights {
    /// A checkpoint that Trainer wrote. It must outlive the call of LoadedModel's constructor.
    const spec::TensorSource* checkpoint = nullptr;
    int classes = 2;
    std::string method;
    /// Resolved against the methods' declarations.
    spec::Values parameters;
    spec::MethodValues with;
    /// Set if the run overrode the checkpoint's pooling.
    std::optional<spec::Pooling> head_pooling;
    bool follow_checkpoint = true;
};

/// A model on its device, for everything but training. This header hides LibTorch from the rest of the program.
class LoadedModel {
public:
    /// Loads the folder's checkpoint, with its head if it has one. An untrained head is never added.
    LoadedModel(const std::filesystem::path& folder, const std::string& device, const std::string& precision,
                std::optional<spec::Pooling> head_pooling = {}, bool follow_checkpoint = true);
    /// Loads the same for encoding and predicting alone. In bfloat16, a CPU then keeps only rounded matrices.
    static std::unique_ptr<LoadedModel> for_inference(const std::filesystem::path& folder, const std::string& device,
                                                      const std::string& precision);
    /// Loads a run's model. The folder needs only config.json.
    LoadedModel(const std::filesystem::path& folder, const TrainedWeights& weights, const std::string& device,
                const std::string& precision);
    ~LoadedModel();

    const LoadReport& load_report() const;
    const Runtime& runtime() const;
    std::uint64_t weight_bytes() const;
    /// Which of the top layer's vectors the head reads.
    spec::Pooling head_pooling() const;
    int layers() const;
    /// The most tokens that a row may have.
    int longest_row() const;

    /// Returns the top layer's vectors, the logits, and the vectors of the given `layers`. With a `padded_length`, the
    /// means include padding up to it. Equal rows are computed once.
    spec::Encoding encode(std::span<const spec::Tokens> rows, const std::vector<int>& layers, const Progress& progress,
                          int padded_length = 0) const;

    /// Returns the top layer's vectors and the logits, and also what `modules` make of that layer. Each row starts with
    /// `prompt_tokens` tokens of a prompt.
    spec::Encoding encode_sentences(std::span<const spec::Tokens> rows, const spec::SentenceModel& modules,
                                    int prompt_tokens, const Progress& progress) const;

    /// Returns only the logits, for which the top block computes only what the head reads. The model must have a head.
    Matrix logits(std::span<const spec::Tokens> rows, const Progress& progress) const;

    /// Applies the head, including the pooler, to any n × d vectors. Throws InputError if the model has no head.
    Matrix head_logits(const Matrix& vectors) const;

    /// For each layer, ‖W − W₀‖ / ‖W₀‖ over the weights that have the same shape in `pretrained`. Layer 0 has those
    /// outside the blocks, without the head.
    std::vector<double> weight_changes(const LoadedModel& pretrained) const;
    /// Multiplies each weight's change from `pretrained` by `factor`. A new head stays as it is. Throws InputError if
    /// the two models differ in shape.
    void move_towards(const LoadedModel& pretrained, double factor);

    /// Sets the weights to each of `points` evenly spaced interpolations in turn, from fully tuned (1) to `pretrained`
    /// (0), and calls `visit` at each. `share` is the model's present position on that line.
    void walk_from(const LoadedModel& pretrained, double share, int points,
                   const std::function<void(double share)>& visit);

    /// Writes config.json and model.safetensors as `transformers` reads them; the caller adds the tokeniser's files.
    /// A prefix or a prompt becomes a `peft` adapter instead, which names <folder>/base, where those two files then go.
    /// An empty `problem_type` means single-label classification, or regression for one output. `final_id` is the token
    /// that the tokeniser ends every row with, if there is one. Returns whether the folder loads with a
    /// class of `transformers` itself.
    bool export_to(const std::filesystem::path& folder, const std::vector<std::string>& label_names,
                   const std::string& problem_type = "", int final_id = -1) const;

    /// Writes those two files for the encoder alone. `pretrained` is the folder of the checkpoint that it started from.
    void export_encoder(const std::filesystem::path& folder, const std::filesystem::path& pretrained) const;

private:
    friend class Trainer;
    struct State;
    explicit LoadedModel(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace eigenscope::train
