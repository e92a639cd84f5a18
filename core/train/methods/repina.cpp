#include "core/base/random.hpp"
#include "core/train/inference.hpp"
#include "core/train/methods/methods.hpp"
#include "core/train/stopwatch.hpp"

#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <cmath>

namespace eigenscope::train {
namespace {

/// ‖z_pre − φ(z_fin)‖², where φ is an MLP. REPINA-I's has no layers, and so is the identity.
class Repina : public Method {
public:
    Repina(const MethodSetup& setup, int layer, int depth)
        : Method({.penalty = spec::number_of(setup.parameters, "lambda")}), model_(setup.model), layer_(layer),
          pooling_(spec::choice_of(setup.parameters, "pooling")),
          divisor_(spec::choice_of(setup.parameters, "reduction") == "mean" ? model_.config().hidden_size : 1) {
        const int width = model_.config().hidden_size;
        const double glorot_bound = std::sqrt(3.0 / width);
        for (int index = 0; index < depth; ++index) {
            const auto name = fmt::format("mlp.{}", index);
            const auto matrix = model::draw_uniform({width, width}, glorot_bound, derive_seed(setup.seed, name));
            mlp_.push_back({.weight = &setup.model.add_weight(name + ".weight", model::Role::auxiliary, matrix),
                            .bias = &setup.model.add_weight(name + ".bias", model::Role::auxiliary, at::zeros(width))});
        }
    }

    double prepare(const Job& job, const Progress& progress) override {
        const auto& compute = model_.compute();
        const std::size_t width = model_.config().hidden_size;
        const auto key =
            fmt::format("layer{}-{}-{}-{}", layer_, pooling_, compute.precision_text(), compute.device_text());
        auto targets = job.cache != nullptr ? job.cache->find(key) : std::nullopt;
        if (!targets || targets->values.rows != job.rows.size() || targets->values.columns != width) {
            targets = compute_targets(job, progress);
            if (job.cache != nullptr) {
                job.cache->keep(key, *targets);
            }
        }
        targets_ = at::tensor(targets->values.values)
                       .view({std::ssize(job.rows), model_.config().hidden_size})
                       .to(compute.device);
        return targets->seconds;
    }

    std::vector<int> layers() const override {
        return pooling_ == "cls" && layer_ == model_.config().layers ? std::vector<int>() : std::vector{layer_};
    }

    at::Tensor penalty(const MicroBatch& batch, const model::Output& output) override {
        auto vectors = pooled(output);
        for (const auto& linear : mlp_) {
            vectors = linear(&linear == &mlp_.front() ? vectors : vectors.tanh(), {.device = vectors.device()});
        }
        const auto wanted = targets_.index_select(0, model_.compute().indices(batch.indices));
        return vectors.sub(wanted).square().sum().div(batch.batch_rows * divisor_);
    }

private:
    at::Tensor pooled(const model::Output& output) const {
        if (!output.states.contains(layer_)) {
            return output.cls;
        }
        const auto& states = output.states.at(layer_);
        return pooling_ == "mean" ? output.packing.mean(states) : output.packing.read(states);
    }

    /// The pre-trained model's vectors are constants, so no second model is ever in memory.
    Targets compute_targets(const Job& job, const Progress& progress) const {
        const Stopwatch stopwatch;
        const model::Request request{.layers = pooling_ == "mean" ? layers() : std::vector<int>(),
                                     .stop_after = layer_};
        Matrix vectors;
        infer(
            model_, job.rows, request, [&](const model::Output& output) { append_rows(vectors, pooled(output)); },
            "Computing the pre-trained model's vectors", progress);
        return {.values = std::move(vectors), .seconds = stopwatch.seconds()};
    }

    const model::Model& model_;
    int layer_;
    std::string pooling_;
    int divisor_;
    std::vector<model::Linear> mlp_;
    /// Training rows × d.
    at::Tensor targets_;
};

} // namespace

std::unique_ptr<Method> make_repina_identity(const MethodSetup& setup) {
    return std::make_unique<Repina>(setup, spec::integer_of(setup.parameters, "layer"), /*depth=*/0);
}

std::unique_ptr<Method> make_repina_mlp(const MethodSetup& setup) {
    return std::make_unique<Repina>(setup, setup.model.config().layers, spec::integer_of(setup.parameters, "depth"));
}

} // namespace eigenscope::train
