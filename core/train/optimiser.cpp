#include "core/train/optimiser.hpp"

#include "core/train/saved_tensors.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>

namespace eigenscope::train {
namespace {

constexpr double first_decay = 0.9;
constexpr double second_decay = 0.999;
constexpr double adam_epsilon = 1e-8;

const std::string first_moment_prefix = "resume/first_moment.";
const std::string second_moment_prefix = "resume/second_moment.";

} // namespace

double scheduled_rate(const spec::TrainingSettings& settings, int step, int total_steps) {
    const double warmup = std::ceil(settings.warmup_ratio * total_steps);
    const double share = step < warmup ? step / warmup : (total_steps - step) / std::max(1.0, total_steps - warmup);
    return settings.learning_rate * share;
}

Optimiser::Optimiser(const model::Weights& weights, const spec::TrainingSettings& settings)
    : weight_decay_(settings.weight_decay), max_norm_(settings.max_grad_norm) {
    for (const auto& weight : weights) {
        if (weight.trained) {
            entries_.push_back({&weight, at::zeros_like(weight.leaf()), at::zeros_like(weight.leaf())});
            weight.leaf().set_requires_grad(true);
        }
    }
}

void Optimiser::clear_gradients() {
    for (const auto& entry : entries_) {
        entry.weight->leaf().mutable_grad().reset();
    }
}

at::Tensor Optimiser::gradient_norm() const {
    std::vector<at::Tensor> squares;
    for (const auto& entry : entries_) {
        if (const auto& gradient = entry.weight->leaf().grad(); gradient.defined()) {
            const auto flat = gradient.flatten();
            squares.push_back(flat.dot(flat));
        }
    }
    return at::stack(squares).sum(at::kDouble).sqrt();
}

void Optimiser::update(int step, double rate, double gradient_norm) {
    const at::NoGradGuard no_gradients;
    const auto& any = entries_.front().first_moment;
    std::optional<at::Tensor> divisor;
    // The small term is clip_grad_norm_'s.
    if (const double excess = (gradient_norm + 1e-6) / max_norm_; max_norm_ > 0 && excess > 1) {
        divisor = any.new_full({}, excess);
    }
    for (const bool decays : {true, false}) {
        std::vector<at::Tensor> values;
        std::vector<at::Tensor> gradients;
        std::vector<at::Tensor> first_moments;
        std::vector<at::Tensor> second_moments;
        for (const auto& [weight, first_moment, second_moment] : entries_) {
            if (weight->is_matrix() == decays && weight->leaf().grad().defined()) {
                values.push_back(weight->leaf());
                gradients.push_back(weight->leaf().grad());
                first_moments.push_back(first_moment);
                second_moments.push_back(second_moment);
            }
        }
        const std::vector steps(values.size(), any.new_full({}, step));
        at::_fused_adamw_(values, gradients, first_moments, second_moments, {}, steps, rate, first_decay, second_decay,
                          decays ? weight_decay_ : 0, adam_epsilon, /*amsgrad=*/false, /*maximize=*/false, divisor);
    }
    for (const auto& entry : entries_) {
        entry.weight->copy_live_rows_to_table();
    }
}

void Optimiser::save(spec::TensorSink& checkpoint) const {
    for (const auto& [weight, first_moment, second_moment] : entries_) {
        save_tensor(checkpoint, first_moment_prefix + weight->name, first_moment);
        save_tensor(checkpoint, second_moment_prefix + weight->name, second_moment);
    }
}

void Optimiser::load(const spec::TensorSource& checkpoint) {
    for (const auto& [weight, first_moment, second_moment] : entries_) {
        first_moment.copy_(load_tensor(checkpoint, first_moment_prefix + weight->name, first_moment.sizes()));
        second_moment.copy_(load_tensor(checkpoint, second_moment_prefix + weight->name, second_moment.sizes()));
    }
}

} // namespace eigenscope::train
