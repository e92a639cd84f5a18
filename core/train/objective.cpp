#include "core/train/objective.hpp"

#include "core/spec/methods.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>

#include <algorithm>

namespace eigenscope::train {

Objective::Objective(const std::string& method, const spec::MethodValues& with, const MethodSetup& setup,
                     const std::function<void(Method&)>& made)
    : model_(setup.model), own_name_(spec::find_method(method).name) {
    for (const auto& declared : spec::methods()) {
        if (const auto& name = declared.name; name == method || with.contains(name)) {
            const MethodSetup own{setup.model, name == method ? setup.parameters : with.at(name), setup.seed};
            members_.push_back({name, make_method(name, own)});
            if (made) {
                made(*members_.back().method);
            }
        }
    }
}

void Objective::for_each(const std::function<void(Method&)>& act) const {
    for (const auto& member : members_) {
        act(*member.method);
    }
}

bool Objective::needs_whole_batch() const {
    return std::ranges::any_of(members_, [](const Member& member) { return member.method->needs_whole_batch(); });
}

std::string Objective::why_no_graphs() const {
    for (const auto& [name, method] : members_) {
        if (const auto reason = method->why_no_graphs(); !reason.empty()) {
            return fmt::format("{} {}", name, reason);
        }
    }
    return {};
}

void Objective::upload_inputs(MicroBatch& part, const model::Compute& compute) const {
    for_each([&](const Method& method) {
        for (const auto& input : method.host_inputs(part)) {
            part.method_inputs[&method].push_back(compute.upload(input));
        }
    });
}

std::map<std::string, double> Objective::penalty_weights() const {
    std::map<std::string, double> weights;
    for (const auto& [name, method] : members_) {
        if (method->loss_weights().penalty != 0) {
            weights[name] = method->loss_weights().penalty;
        }
    }
    return weights;
}

double Objective::task_weight() const {
    double weight = 1;
    for_each([&](const Method& method) { weight *= method.loss_weights().task; });
    return weight;
}

TaskOutput Objective::forward(const MicroBatch& part, const std::vector<int>& layers) const {
    for_each([&](Method& method) { method.before_pass(part); });
    if (!part.has_filler()) {
        model::restart_dropout(part.dropout_seed, model_.compute());
    }
    return part.task->forward(model_, part, {.dropout_seed = part.dropout_seed, .layers = layers});
}

std::pair<at::Tensor, std::vector<at::Tensor>> Objective::cached_gradients(const std::vector<MicroBatch>& parts,
                                                                           const std::vector<int>& layers) const {
    std::vector<at::Tensor> vectors;
    std::vector<std::int64_t> sizes;
    sizes.reserve(parts.size());
    for (const auto& part : parts) {
        // Autograd stays on, so that this pass takes the same kernels and dropout masks as the second.
        sizes.push_back(vectors.emplace_back(forward(part, layers).predictions.detach()).size(0));
    }
    const auto all = at::cat(vectors).requires_grad_();
    const auto loss = parts.front().task->loss(parts.front(), all);
    loss.backward();
    return {loss.detach().to(at::kDouble), all.grad().split_with_sizes(sizes)};
}

BatchTotals Objective::add_gradients(const std::vector<MicroBatch>& parts) const {
    std::vector<const Member*> all;
    for (const auto& member : members_) {
        all.insert(member.name == own_name_ ? all.begin() : all.end(), &member);
    }
    return add_gradients(parts, task_weight(), all);
}

BatchTotals Objective::add_gradients_of(const std::string& term, const std::vector<MicroBatch>& parts) const {
    const auto member = std::ranges::find(members_, term, &Member::name);
    return member == members_.end() ? add_gradients(parts, task_weight(), {}) : add_gradients(parts, 0, {&*member});
}

BatchTotals Objective::add_gradients(const std::vector<MicroBatch>& parts, double task_weight,
                                     const std::vector<const Member*>& penalised) const {
    const at::AutoGradMode with_gradients(true);
    const auto zero = at::zeros({}, at::dtype(at::kDouble).device(model_.compute().device));
    std::vector<int> layers;
    for (const auto* member : penalised) {
        std::ranges::copy(member->method->layers(), std::back_inserter(layers));
    }
    auto task_total = zero;
    std::map<const Member*, at::Tensor> penalties;
    const auto count = [&](const Member* member, const at::Tensor& penalty) {
        auto& total = penalties.try_emplace(member, zero).first->second;
        total = total.add(penalty.detach());
    };
    std::vector<at::Tensor> by_vectors;
    if (parts.size() > 1 && parts.front().task->compares_texts()) {
        std::tie(task_total, by_vectors) = cached_gradients(parts, layers);
    }
    std::vector<at::Tensor> cls;
    for (const auto& part : parts) {
        const auto output = forward(part, layers);
        const auto task_loss = by_vectors.empty() ? part.task->loss(part, output.predictions)
                                                  : output.predictions.mul(by_vectors[cls.size()]).sum();
        auto loss = task_loss.mul(task_weight);
        for (const auto* member : penalised) {
            if (const auto penalty = member->method->penalty(part, output); penalty.defined()) {
                loss = loss.add(penalty, member->method->loss_weights().penalty);
                count(member, penalty);
            }
        }
        loss.backward();
        task_total = by_vectors.empty() ? task_total.add(task_loss.detach()) : task_total;
        cls.push_back(output.encoded.cls.detach());
    }

    const at::NoGradGuard no_gradients;
    BatchTotals totals{.loss = task_total.mul(task_weight), .task_loss = task_total, .cls = at::cat(cls)};
    for (const auto* member : penalised) {
        const double weight = member->method->loss_weights().penalty;
        if (const auto penalty = member->method->adjust_gradients(weight); penalty.defined()) {
            count(member, penalty);
        }
        if (penalties.contains(member)) {
            totals.loss = totals.loss.add(penalties.at(member), weight);
            totals.penalty = totals.penalty.defined() ? totals.penalty : penalties.at(member);
        }
    }
    totals.penalty = totals.penalty.defined() ? totals.penalty : zero;
    return totals;
}

} // namespace eigenscope::train
