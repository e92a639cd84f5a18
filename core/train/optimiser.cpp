#include "core/train/optimiser.hpp"

#include "core/model/hardware.hpp"
#include "core/model/kernels/cpu/adamw.hpp"
#include "core/model/kernels/gpu/arguments.hpp"
#include "core/model/kernels/gpu/program.hpp"
#include "core/train/saved_tensors.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_foreach_copy.h>
#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace eigenscope::train {
namespace {

constexpr double first_decay = 0.9;
constexpr double second_decay = 0.999;
constexpr double adam_epsilon = 1e-8;
/// What clip_grad_norm_ adds to the norm.
constexpr double clipping_epsilon = 1e-6;

const std::string first_moment_prefix = "resume/first_moment.";
const std::string second_moment_prefix = "resume/second_moment.";

/// With layer-wise decay, the top block's rate is multiplied by the decay once, and each lower block's once more. The
/// embeddings count as one level below the lowest block.
double peak_rate_of(const model::Weight& weight, const spec::TrainingSettings& settings, int top_layer) {
    if (weight.role == model::Role::head || weight.role == model::Role::pooler) {
        return settings.head_learning_rate.value_or(settings.learning_rate);
    }
    const bool in_encoder = weight.role == model::Role::body || weight.layer > 0;
    return settings.learning_rate * (in_encoder ? std::pow(settings.layer_decay, top_layer + 1 - weight.layer) : 1);
}

} // namespace

Schedule::Schedule(const spec::TrainingSettings& settings, int total_steps)
    : total_(total_steps), warmup_(std::ceil(settings.warmup_ratio * total_)),
      descent_(std::max(1.0, total_ - warmup_)) {}

double Schedule::share(double step) const {
    return step < warmup_ ? step / warmup_ : (total_ - step) / descent_;
}

at::Tensor Schedule::share(const at::Tensor& step) const {
    return step.div(warmup_).where(step.lt(warmup_), step.sub(total_).div(-descent_));
}

Optimiser::Optimiser(const model::Weights& weights, const spec::TrainingSettings& settings, int total_steps,
                     const model::Compute& compute)
    : fused_(compute.fused), gpu_kernels_(compute.gpu_kernels), max_norm_(settings.max_grad_norm),
      schedule_(settings, total_steps), step_(at::zeros({}, at::dtype(at::kDouble).device(compute.device))),
      halted_(step_.to(at::kFloat)) {
    const int top_layer = std::ranges::max_element(weights, {}, &model::Weight::layer)->layer;
    if (compute.device.is_cpu()) {
        // Two moments and a gradient for each trained value, and as much again for the rounded copies and the states.
        const auto bytes = [](const model::Weight& weight) { return weight.trained ? 5 * weight.leaf().nbytes() : 0; };
        model::reserve_huge_pages(
            std::transform_reduce(weights.begin(), weights.end(), std::size_t{0}, std::plus(), bytes));
    }
    for (const auto& weight : weights) {
        if (weight.trained) {
            entries_.push_back({.weight = &weight,
                                .first_moment = at::zeros_like(weight.leaf()),
                                .second_moment = at::zeros_like(weight.leaf()),
                                .peak_rate = peak_rate_of(weight, settings, top_layer),
                                .weight_decay = weight.is_matrix() ? settings.weight_decay : 0});
            weight.leaf().set_requires_grad(true);
        }
    }
}

void Optimiser::clear_gradients() {
    for (const auto& entry : entries_) {
        entry.weight->leaf().mutable_grad().reset();
    }
}

at::Tensor Optimiser::update(const at::Tensor& loss) {
    const at::NoGradGuard no_gradients;
    std::vector<Entry> entries;
    std::ranges::copy_if(entries_, std::back_inserter(entries),
                         [](const Entry& entry) { return entry.weight->leaf().grad().defined(); });
    auto norm = fused_ ? update_fused(entries, loss) : update_on_device(entries, loss);
    for (const auto& entry : entries) {
        entry.weight->copy_live_rows_to_table();
    }
    step_.add_(1).sub_(halted_);
    return norm;
}

void Optimiser::continue_from(int step) {
    step_.fill_(step);
    halted_.zero_();
}

void Optimiser::reset() {
    for (const auto& entry : entries_) {
        entry.first_moment.zero_();
        entry.second_moment.zero_();
    }
    continue_from(0);
}

std::vector<std::vector<at::Tensor>> Optimiser::written() const {
    std::vector<at::Tensor> values;
    std::vector<at::Tensor> first_moments;
    std::vector<at::Tensor> second_moments;
    std::vector<at::Tensor> rounded;
    for (const auto& entry : entries_) {
        values.push_back(entry.weight->value);
        first_moments.push_back(entry.first_moment);
        second_moments.push_back(entry.second_moment);
        if (entry.weight->live_value.defined()) {
            values.push_back(entry.weight->live_value);
        }
        if (entry.weight->rounded.defined()) {
            rounded.push_back(entry.weight->rounded);
        }
    }
    std::vector<std::vector<at::Tensor>> lists = {values, first_moments, second_moments, rounded, {step_}, {halted_}};
    std::erase_if(lists, [](const auto& list) { return list.empty(); });
    return lists;
}

at::Tensor Optimiser::update_fused(const std::vector<Entry>& entries, const at::Tensor& loss) const {
    // Autograd lays a gradient out as its weight is, so all of these are contiguous.
    const auto span_of = [](const at::Tensor& tensor) { return std::span(tensor.data_ptr<float>(), tensor.numel()); };
    double squares = 0;
    for (const auto& entry : entries) {
        squares += model::cpu::sum_of_squares(*fused_, span_of(entry.weight->leaf().grad()));
    }
    const double norm = std::sqrt(squares);
    if (!std::isfinite(norm) || !std::isfinite(loss.item<double>())) {
        halted_.fill_(1);
    }
    if (halted_.item<float>() == 0) {
        const double share = schedule_.share(step_.item<double>());
        model::cpu::AdamW adamw{.step = step_.item<int>() + 1,
                                .first_decay = first_decay,
                                .second_decay = second_decay,
                                .epsilon = adam_epsilon,
                                .gradient_factor =
                                    max_norm_ > 0 ? std::min(1.0, max_norm_ / (norm + clipping_epsilon)) : 1};
        for (const auto& [weight, first_moment, second_moment, peak_rate, weight_decay] : entries) {
            adamw.rate = peak_rate * share;
            adamw.weight_decay = weight_decay;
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

at::Tensor Optimiser::update_on_device(const std::vector<Entry>& entries, const at::Tensor& loss) const {
    std::vector<at::Tensor> gradients;
    std::ranges::transform(entries, std::back_inserter(gradients),
                           [](const Entry& entry) { return entry.weight->leaf().grad(); });
    auto norm = at::stack(at::_foreach_norm(gradients)).to(at::kDouble).norm();
    halted_.masked_fill_(norm.add(loss).isfinite().logical_not(), 1);
    const StepScalars factors{.step = step_.add(1).to(at::kFloat),
                              .rate_share = schedule_.share(step_).to(at::kFloat),
                              .divisor = max_norm_ > 0
                                             ? norm.add(clipping_epsilon).div(max_norm_).clamp_min(1).to(at::kFloat)
                                             : halted_.new_ones({})};
    gpu_kernels_ != nullptr ? apply_by_kernel(entries, factors) : apply_by_libtorch(entries, factors);
    return norm;
}

void Optimiser::apply_by_kernel(const std::vector<Entry>& entries, const StepScalars& factors) const {
    namespace gpu = model::gpu;
    gpu::AdamW update{.first_share = 1 - first_decay,
                      .second_share = 1 - second_decay,
                      .epsilon = adam_epsilon,
                      .step = factors.step.const_data_ptr<float>(),
                      .rate_share = factors.rate_share.const_data_ptr<float>(),
                      .divisor = factors.divisor.const_data_ptr<float>(),
                      .halted = halted_.const_data_ptr<float>()};
    unsigned blocks = 0;
    for (const auto& entry : entries) {
        const auto& leaf = entry.weight->leaf();
        const auto& rounded = entry.weight->rounded;
        update.first_blocks[update.weight_count] = blocks;
        update.weights[update.weight_count++] = {.values = leaf.data_ptr<float>(),
                                                 .gradient = leaf.grad().const_data_ptr<float>(),
                                                 .first_moment = entry.first_moment.data_ptr<float>(),
                                                 .second_moment = entry.second_moment.data_ptr<float>(),
                                                 .rounded = rounded.defined() ? rounded.data_ptr() : nullptr,
                                                 .count = leaf.numel(),
                                                 .peak_rate = static_cast<float>(entry.peak_rate),
                                                 .weight_decay = static_cast<float>(entry.weight_decay)};
        blocks += model::cpu::parts_in(leaf.numel(), gpu::values_per_block);
        if (update.weight_count == gpu::AdamW::most_weights || &entry == &entries.back()) {
            gpu_kernels_->launch("adamw", std::exchange(blocks, 0), gpu::usual_threads, &update);
            update.weight_count = 0;
        }
    }
}

void Optimiser::apply_by_libtorch(const std::vector<Entry>& entries, const StepScalars& factors) const {
    struct Group {
        std::vector<at::Tensor> values;
        std::vector<at::Tensor> gradients;
        std::vector<at::Tensor> first_moments;
        std::vector<at::Tensor> second_moments;
    };
    // The weights are grouped by peak rate and weight decay.
    std::map<std::pair<double, double>, Group> groups;
    std::vector<at::Tensor> exact;
    std::vector<at::Tensor> rounded;
    for (const auto& [weight, first_moment, second_moment, peak_rate, weight_decay] : entries) {
        auto& group = groups[{peak_rate, weight_decay}];
        group.values.push_back(weight->leaf());
        group.gradients.push_back(weight->leaf().grad());
        group.first_moments.push_back(first_moment);
        group.second_moments.push_back(second_moment);
        if (weight->rounded.defined()) {
            exact.push_back(weight->value);
            rounded.push_back(weight->rounded);
        }
    }

    for (const auto& [rates, group] : groups) {
        const std::vector steps(group.values.size(), factors.step);
        at::_fused_adamw_(group.values, group.gradients, group.first_moments, group.second_moments, {}, steps,
                          factors.rate_share.mul(rates.first), first_decay, second_decay, rates.second, adam_epsilon,
                          /*amsgrad=*/false, /*maximize=*/false, factors.divisor, halted_);
    }
    if (!rounded.empty()) {
        at::_foreach_copy_(rounded, exact);
    }
}

void Optimiser::save(spec::TensorSink& checkpoint) const {
    NamedTensors moments;
    for (const auto& entry : entries_) {
        moments.emplace_back(first_moment_prefix + entry.weight->name, entry.first_moment);
        moments.emplace_back(second_moment_prefix + entry.weight->name, entry.second_moment);
    }
    save_tensors(checkpoint, moments);
}

void Optimiser::load(const spec::TensorSource& checkpoint) {
    for (const auto& entry : entries_) {
        const auto shape = entry.first_moment.sizes();
        entry.first_moment.copy_(load_tensor(checkpoint, first_moment_prefix + entry.weight->name, shape));
        entry.second_moment.copy_(load_tensor(checkpoint, second_moment_prefix + entry.weight->name, shape));
    }
}

} // namespace eigenscope::train
