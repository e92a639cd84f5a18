#include "core/train/optimiser.hpp"

#include "core/model/kernels/cpu/adamw.hpp"
#include "core/train/saved_tensors.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_foreach_copy.h>
#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::train {
namespace {

constexpr double first_decay = 0.9;
constexpr double second_decay = 0.999;
constexpr double adam_epsilon = 1e-8;
/// What clip_grad_norm_ adds to the norm.
constexpr double clipping_epsilon = 1e-6;

const std::string first_moment_prefix = "resume/first_moment.";
const std::string second_moment_prefix = "resume/second_moment.";

} // namespace

double scheduled_rate(const spec::TrainingSettings& settings, int step, int total_steps) {
    const double warmup = std::ceil(settings.warmup_ratio * total_steps);
    const double share = step < warmup ? step / warmup : (total_steps - step) / std::max(1.0, total_steps - warmup);
    return settings.learning_rate * share;
}

Optimiser::Optimiser(const model::Weights& weights, const spec::TrainingSettings& settings,
                     const model::Compute& compute)
    : fused_(compute.fused), weight_decay_(settings.weight_decay), max_norm_(settings.max_grad_norm) {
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

at::Tensor Optimiser::update(int step, double rate, const at::Tensor& loss) {
    const at::NoGradGuard no_gradients;
    std::vector<Entry> entries;
    std::ranges::copy_if(entries_, std::back_inserter(entries),
                         [](const Entry& entry) { return entry.weight->leaf().grad().defined(); });
    auto norm = fused_ ? update_fused(entries, step, rate, loss) : update_by_libtorch(entries, step, rate, loss);
    for (const auto& entry : entries) {
        entry.weight->copy_live_rows_to_table();
    }
    return norm;
}

at::Tensor Optimiser::update_fused(const std::vector<Entry>& entries, int step, double rate,
                                   const at::Tensor& loss) const {
    // Autograd lays a gradient out as its weight is, so all of these are contiguous.
    const auto span_of = [](const at::Tensor& tensor) { return std::span(tensor.data_ptr<float>(), tensor.numel()); };
    double squares = 0;
    for (const auto& entry : entries) {
        squares += model::cpu::sum_of_squares(*fused_, span_of(entry.weight->leaf().grad()));
    }
    const double norm = std::sqrt(squares);
    if (std::isfinite(norm) && std::isfinite(loss.item<double>())) {
        model::cpu::AdamW adamw{.step = step,
                                .rate = rate,
                                .first_decay = first_decay,
                                .second_decay = second_decay,
                                .epsilon = adam_epsilon,
                                .gradient_factor =
                                    max_norm_ > 0 ? std::min(1.0, max_norm_ / (norm + clipping_epsilon)) : 1};
        for (const auto& [weight, first_moment, second_moment] : entries) {
            adamw.weight_decay = weight->is_matrix() ? weight_decay_ : 0;
            adamw.apply(*fused_, {.values = span_of(weight->leaf()),
                                  .gradient = weight->leaf().grad().const_data_ptr<float>(),
                                  .first_moment = first_moment.data_ptr<float>(),
                                  .second_moment = second_moment.data_ptr<float>(),
                                  .rounded = {weight->rounded.defined() ? weight->rounded.data_ptr() : nullptr,
                                              /*is_bfloat16=*/true}});
        }
    }
    return loss.new_full({}, norm);
}

at::Tensor Optimiser::update_by_libtorch(const std::vector<Entry>& entries, int step, double rate,
                                         const at::Tensor& loss) const {
    struct Group {
        std::vector<at::Tensor> values;
        std::vector<at::Tensor> gradients;
        std::vector<at::Tensor> first_moments;
        std::vector<at::Tensor> second_moments;
    };
    Group decaying;
    Group lasting;
    std::vector<at::Tensor> gradients;
    std::vector<at::Tensor> exact;
    std::vector<at::Tensor> rounded;
    for (const auto& [weight, first_moment, second_moment] : entries) {
        auto& group = weight->is_matrix() ? decaying : lasting;
        group.values.push_back(weight->leaf());
        group.gradients.push_back(gradients.emplace_back(weight->leaf().grad()));
        group.first_moments.push_back(first_moment);
        group.second_moments.push_back(second_moment);
        if (weight->rounded.defined()) {
            exact.push_back(weight->value);
            rounded.push_back(weight->rounded);
        }
    }

    auto norm = at::stack(at::_foreach_norm(gradients)).to(at::kDouble).norm();
    const auto skips = norm.add(loss).isfinite().logical_not().to(at::kFloat);
    const auto divisor = max_norm_ > 0
                             ? std::optional(norm.add(clipping_epsilon).div(max_norm_).clamp_min(1).to(at::kFloat))
                             : std::nullopt;
    for (const auto* group : {&decaying, &lasting}) {
        if (!group->values.empty()) {
            const std::vector steps(group->values.size(), skips.new_full({}, step));
            at::_fused_adamw_(group->values, group->gradients, group->first_moments, group->second_moments, {}, steps,
                              rate, first_decay, second_decay, group == &decaying ? weight_decay_ : 0, adam_epsilon,
                              /*amsgrad=*/false, /*maximize=*/false, divisor, skips);
        }
    }
    if (!rounded.empty()) {
        at::_foreach_copy_(rounded, exact);
    }
    return norm;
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
