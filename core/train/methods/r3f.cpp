#include "core/train/method.hpp"
#include "core/train/methods/noisy_pass.hpp"

#include <ATen/core/grad_mode.h>

namespace eigenscope::train {
namespace {

/// Divides a layer's matrix by its largest singular value, which power iteration follows as the matrix changes.
class SpectralNorm {
public:
    SpectralNorm(model::Model& model, model::Linear& layer, std::uint64_t seed) : matrix_(*layer.weight) {
        const auto add_vector = [&](const std::string& name, std::int64_t size) {
            const auto value = unit(model::draw_normal({size}, 1, derive_seed(seed, name)));
            auto& vector = model.add_weight(name, model::Role::adapter, value);
            vector.trained = false;
            return &vector;
        };
        left_ = add_vector("spectral_norm.u", matrix_.shape[0]);
        right_ = add_vector("spectral_norm.v", matrix_.shape[1]);
        layer.reweigh = [left = left_, right = right_](const at::Tensor& matrix) {
            return matrix.div(left->value.dot(matrix.mv(right->value)));
        };
    }

    void iterate(int times) const {
        const at::NoGradGuard no_gradients;
        for (int done = 0; done < times; ++done) {
            right_->assign(unit(matrix_.value.t().mv(left_->value)));
            left_->assign(unit(matrix_.value.mv(right_->value)));
        }
    }

private:
    static at::Tensor unit(const at::Tensor& vector) { return vector.div(vector.norm().clamp_min(1e-12)); }

    const model::Weight& matrix_;
    const model::Weight* left_;
    const model::Weight* right_;
};

/// The symmetric KL divergence between the predictions from clean and from noisy word vectors. R4F adds spectral
/// normalisation of the head's last layer.
class R3f : public Method {
public:
    explicit R3f(const MethodSetup& setup)
        : Method({.penalty = spec::number_of(setup.parameters, "lambda")}), noisy_(setup) {
        if (spec::flag_of(setup.parameters, "spectral_norm")) {
            spectral_norm_.emplace(setup.model, setup.model.network().head->output, setup.seed);
        }
    }

    double prepare(const TrainingSetup& /*setup*/, const Progress& /*progress*/) override {
        constexpr int settling_iterations = 15;
        if (spectral_norm_) {
            spectral_norm_->iterate(settling_iterations);
        }
        return 0;
    }

    /// Iterates once per update, so that both passes, and all parts of a batch, see the same head.
    void before_update(int /*step*/) override {
        if (spectral_norm_) {
            spectral_norm_->iterate(1);
        }
    }

    std::vector<at::Tensor> host_inputs(const MicroBatch& batch) const override { return noisy_.host_inputs(batch); }

    at::Tensor penalty(const MicroBatch& batch, const TaskOutput& output) override {
        return batch.task->divergence(batch, output.predictions,
                                      noisy_.predictions(batch, *this, /*fixed_words=*/true));
    }

private:
    NoisyPass noisy_;
    std::optional<SpectralNorm> spectral_norm_;
};

} // namespace

std::unique_ptr<Method> make_r3f(const MethodSetup& setup) {
    return std::make_unique<R3f>(setup);
}

} // namespace eigenscope::train
