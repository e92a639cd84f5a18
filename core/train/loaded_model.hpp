#pragma once

#include "core/base/progress.hpp"
#include "core/spec/encoding.hpp"
#include "core/spec/parameter.hpp"
#include "core/spec/pooling.hpp"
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

/// The GPUs that this process can use.
int gpu_count();

/// Throws InputError unless the folder's checkpoint loads. It uses no GPU, since any may be full or another's.
void check_checkpoint(const std::filesystem::path& folder);

/// A run's weights, with what is needed to rebuild the model that they belong to.
struct TrainedWeights {
    /// As Trainer wrote it; must outlive the constructor that takes it.
    const spec::TensorSource* checkpoint = nullptr;
    int classes = 2;
    std::string method;
    /// Resolved against the methods' declarations.
    spec::Values parameters;
    spec::MethodValues with;
    /// Where the run did not take the checkpoint's own.
    std::optional<spec::Pooling> head_pooling;
    bool follow_checkpoint = true;
};

/// A model on its device, for everything but training. This header keeps LibTorch from the rest of the program.
class LoadedModel {
public:
    /// The folder's checkpoint, with its own head if it has one and never with an untrained one.
    LoadedModel(const std::filesystem::path& folder, const std::string& device, const std::string& precision,
                std::optional<spec::Pooling> head_pooling = {}, bool follow_checkpoint = true);
    /// A run's model. The folder needs only config.json.
    LoadedModel(const std::filesystem::path& folder, const TrainedWeights& weights, const std::string& device,
                const std::string& precision);
    ~LoadedModel();

    const LoadReport& load_report() const;
    const Runtime& runtime() const;
    std::uint64_t weight_bytes() const;
    /// Which of the top layer's vectors the head reads.
    spec::Pooling head_pooling() const;
    /// The most tokens that a row may have.
    int longest_row() const;

    /// The top layer, the logits and the further `layers`. With a `padded_length`, the means include padding up to it.
    /// Equal rows are computed once.
    spec::Encoding encode(std::span<const spec::Tokens> rows, const std::vector<int>& layers, const Progress& progress,
                          int padded_length = 0) const;

    /// The logits alone, for which the top block computes only what the head reads. The model must have a head.
    Matrix logits(std::span<const spec::Tokens> rows, const Progress& progress) const;

    /// What the head, pooler included, makes of any n × d vectors in place of its own. Throws InputError without a
    /// head.
    Matrix head_logits(const Matrix& vectors) const;

    /// For a model that has `share` of a tuning's change from `pretrained`: gives it each of `points` even shares from
    /// 1 down to 0 in turn.
    void walk_from(const LoadedModel& pretrained, double share, int points,
                   const std::function<void(double share)>& visit);

    /// Writes config.json and model.safetensors as `transformers` reads them; the caller adds the tokeniser's files.
    /// A prefix or a prompt becomes a `peft` adapter instead, which names <folder>/base, where those two files then go.
    /// An empty `problem_type` means single-label classification, or regression for one output. `final_id` is the token
    /// that the tokeniser ends every row with, if there is one.
    void export_to(const std::filesystem::path& folder, const std::vector<std::string>& label_names,
                   const std::string& problem_type = "", int final_id = -1) const;

private:
    friend class Trainer;
    struct State;
    explicit LoadedModel(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace eigenscope::train
