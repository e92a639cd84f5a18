#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/strings.hpp"
#include "core/train/inference.hpp"
#include "core/train/method.hpp"

#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <cmath>

namespace eigenscope::train {
namespace {

constexpr std::uint64_t most_target_bytes = 8'000'000'000;

/// The map φ from the tuned vectors to the pre-trained ones. Without layers it is the identity.
class Mapping {
public:
    Mapping() = default;

    /// To start as the identity, the MLP adds to its input, and its last matrix starts at 0.
    explicit Mapping(const MethodSetup& setup)
        : residual_(spec::choice_of(setup.parameters, "start") == "identity"),
          scale_(spec::number_of(setup.parameters, "scale")) {
        const int width = setup.model.config().hidden_size;
        const int depth = spec::integer_of(setup.parameters, "depth");
        const double glorot_bound = std::sqrt(3.0 / width);
        for (int index = 0; index < depth; ++index) {
            const auto name = fmt::format("mlp.{}", index);
            const auto matrix = residual_ && index == depth - 1
                                    ? at::zeros({width, width})
                                    : model::draw_uniform({width, width}, glorot_bound, derive_seed(setup.seed, name));
            layers_.push_back(
                {.weight = &setup.model.add_weight(name + ".weight", model::Role::auxiliary, matrix),
                 .bias = &setup.model.add_weight(name + ".bias", model::Role::auxiliary, at::zeros(width))});
        }
    }

    at::Tensor operator()(const at::Tensor& input) const {
        auto vectors = input;
        for (const auto& linear : layers_) {
            vectors = linear(&linear == &layers_.front() ? vectors : vectors.tanh(), {.device = vectors.device()});
        }
        return residual_ ? input.add(vectors, scale_) : vectors.mul(scale_);
    }

private:
    bool residual_ = false;
    double scale_ = 1;
    std::vector<model::Linear> layers_;
};

/// REPINA, whose penalty is ‖z_pre − φ(z_fin)‖².
class Repina : public Method {
public:
    Repina(const MethodSetup& setup, Mapping mapping)
        : Method({.penalty = spec::optional_number_of(setup.parameters, "lambda").value_or(0)}), model_(setup.model),
          layer_(spec::integer_of(setup.parameters, "layer")), pooling_(spec::choice_of(setup.parameters, "pooling")),
          divisor_(spec::choice_of(setup.parameters, "reduction") == "mean" ? model_.config().hidden_size : 1),
          strength_(spec::optional_number_of(setup.parameters, "strength")),
          scales_by_task_(spec::flag_of(setup.parameters, "scale_by_task")), mapping_(std::move(mapping)) {}

    double read_pretrained(const TrainingSetup& setup, const Progress& progress) override {
        if (setup.texts.empty()) {
            return 0;
        }
        if (pooling_ == "pooler" && !model_.network().head->dense->weight->pretrained) {
            throw InputError(R"(the checkpoint has no pooler to regularise; use pooling = "cls")");
        }
        for (const auto& text : setup.texts) {
            starts_.push_back(starts_.back() + (pooling_ == "tokens" ? std::ssize(text.ids) : 1));
        }
        targets_ = find_targets(setup, progress);
        if (strength_) {
            const double scale = scales_by_task_ ? setup.task->strength_scale(setup) : 1;
            set_penalty_weight(*strength_ * scale * divisor_ / spread());
        }
        return targets_.seconds;
    }

    std::vector<int> layers() const override {
        return reads_every_token() || layer_ < model_.config().layers ? std::vector{layer_} : std::vector<int>();
    }

    /// Returns the batch's targets and, with token pooling, each token's weight.
    std::vector<at::Tensor> host_inputs(const MicroBatch& batch) const override {
        std::vector<std::int64_t> places;
        // Every text counts alike, however many tokens it has.
        std::vector<float> shares;
        for (const auto text : batch.texts) {
            for (auto place = starts_[text]; place < starts_[text + 1]; ++place) {
                places.push_back(place);
                shares.push_back(1.0F / static_cast<float>(starts_[text + 1] - starts_[text]));
            }
        }
        if (pooling_ != "tokens") {
            return {target_tensor().index_select(0, at::tensor(places, at::kLong))};
        }
        // Filler tokens get a weight of 0.
        places.resize(batch.inputs->packing.tokens());
        shares.resize(places.size());
        return {target_tensor().index_select(0, at::tensor(places, at::kLong)), at::tensor(shares).unsqueeze(1)};
    }

    at::Tensor penalty(const MicroBatch& batch, const TaskOutput& output) override {
        const auto& inputs = batch.method_inputs.at(this);
        const auto& wanted = inputs.front();
        auto squares = mapping_(pooled(output.encoded).narrow(0, 0, wanted.size(0))).sub(wanted).square();
        if (pooling_ == "tokens") {
            squares = squares.mul(inputs.back());
        }
        return squares.sum().div(batch.batch_texts * divisor_);
    }

private:
    bool reads_every_token() const { return pooling_ == "mean" || pooling_ == "tokens"; }

    at::Tensor pooled(const model::Output& output) const {
        if (pooling_ == "pooler") {
            return model_.network().head->hidden(output.pooled);
        }
        if (!output.states.contains(layer_)) {
            return output.cls;
        }
        const auto& states = output.states.at(layer_);
        if (pooling_ == "tokens") {
            return states;
        }
        return pooling_ == "mean" ? output.packing.mean(states) : output.packing.read(states);
    }

    at::Tensor target_tensor() const { return as_tensor(targets_.values, model_.config().hidden_size); }

    /// The targets' mean squared distance from their centre: the penalty of a model that gives every row one vector.
    double spread() const {
        const double variance = target_tensor().var(0, /*unbiased=*/false).sum().item<double>();
        if (!(variance > 0)) {
            throw InputError("the training rows' vectors have no spread for strength to be relative to; give lambda");
        }
        return variance;
    }

    Targets find_targets(const TrainingSetup& setup, const Progress& progress) const {
        const auto& compute = model_.compute();
        const std::size_t width = model_.config().hidden_size;
        const bool after_mean = pooling_ == "pooler" && model_.config().head_pooling == spec::Pooling::mean;
        const auto key = fmt::format("layer{}-{}-{}-{}", layer_, after_mean ? "mean-pooler" : pooling_,
                                     compute.precision_text(), compute.device_text());
        auto targets = setup.cache != nullptr ? setup.cache->find(key) : std::nullopt;
        if (!targets || std::cmp_not_equal(targets->values.rows, starts_.back()) || targets->values.columns != width) {
            targets = compute_targets(setup, progress);
            if (setup.cache != nullptr) {
                setup.cache->keep(key, *targets);
            }
        }
        return std::move(*targets);
    }

    /// The pre-trained model's vectors are constants, so no second model is ever in memory.
    Targets compute_targets(const TrainingSetup& setup, const Progress& progress) const {
        const Stopwatch stopwatch;
        const std::uint64_t count = starts_.back() * model_.config().hidden_size;
        if (pooling_ == "tokens" && count * sizeof(float) > most_target_bytes) {
            throw InputError(
                R"(every token's pre-trained vector would take {}, and the limit is {}; train on fewer or )"
                R"(shorter rows, or use pooling = "mean")",
                bytes_text(count * sizeof(float)), bytes_text(most_target_bytes));
        }
        const model::Request request{.layers = reads_every_token() ? layers() : std::vector<int>(),
                                     .stop_after = layer_};
        Matrix vectors;
        vectors.values.reserve(count);
        infer(
            model_, setup.texts, request, [&](const model::Output& output) { append_rows(vectors, pooled(output)); },
            "Computing the pre-trained model's vectors", progress);
        return {.values = std::move(vectors), .seconds = stopwatch.seconds()};
    }

    const model::Model& model_;
    int layer_;
    std::string pooling_;
    int divisor_;
    std::optional<double> strength_;
    bool scales_by_task_;
    Mapping mapping_;
    /// On the host: one vector for each training text, or for each of their tokens.
    Targets targets_;
    /// The offset of each text's first vector in `targets_`, followed by the total number of vectors.
    std::vector<std::int64_t> starts_ = {0};
};

} // namespace

std::unique_ptr<Method> make_repina_identity(const MethodSetup& setup) {
    return std::make_unique<Repina>(setup, Mapping());
}

std::unique_ptr<Method> make_repina_mlp(const MethodSetup& setup) {
    return std::make_unique<Repina>(setup, Mapping(setup));
}

} // namespace eigenscope::train
