#include "core/train/update_graphs.hpp"

#include "core/model/kernels/dropout.hpp"
#include "core/train/devices.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_foreach_copy.h>
#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/_foreach_sub.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/stack.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace eigenscope::train {
namespace {

using Tensors = std::vector<at::Tensor>;

/// A copy of the weights and the optimiser's state, on the device.
class Backup {
public:
    explicit Backup(const Optimiser& optimiser) : live_(optimiser.written()) {
        const at::NoGradGuard no_gradients;
        for (const auto& list : live_) {
            auto& copies = copies_.emplace_back();
            std::ranges::transform(list, std::back_inserter(copies),
                                   [](const at::Tensor& tensor) { return at::empty_like(tensor); });
            at::_foreach_copy_(copies, list);
        }
    }

    void restore() const {
        const at::NoGradGuard no_gradients;
        for (std::size_t list = 0; list < live_.size(); ++list) {
            at::_foreach_copy_(live_[list], copies_[list]);
        }
    }

    /// Returns host copies of an update's outputs and, for each list, of how far each tensor has moved since the
    /// backup.
    Tensors effects(const UpdateOutputs& readings) const {
        const at::NoGradGuard no_gradients;
        const auto on_host = [](const at::Tensor& tensor) {
            return tensor.to(at::kCPU, at::kDouble, /*non_blocking=*/false, /*copy=*/true);
        };
        auto all = on_host(readings.numbers).unbind();
        all.push_back(on_host(readings.cls));
        for (std::size_t list = 0; list < live_.size(); ++list) {
            all.push_back(on_host(at::stack(at::_foreach_norm(at::_foreach_sub(live_[list], copies_[list])))));
        }
        return all;
    }

private:
    std::vector<Tensors> live_;
    std::vector<Tensors> copies_;
};

bool agree(const at::Tensor& replayed, const at::Tensor& plain) {
    // A GPU adds gradients up in no fixed order, and a last bit can tip a rounding to bfloat16, which is 0.4%.
    constexpr double tolerance = 0.01;
    return replayed.sub(plain).norm().le(plain.norm().mul(tolerance)).item<bool>();
}

/// Runs `work`, and returns why it failed, if it did.
template <typename Work>
std::string failure_of(const Work& work) {
    try {
        work();
        return {};
    } catch (const std::exception& error) {
        const std::string_view text = error.what();
        return is_out_of_memory(error) ? "there is too little memory for them"
                                       : fmt::format("the capture failed ({})", text.substr(0, text.find('\n')));
    }
}

} // namespace

UpdateGraphs::UpdateGraphs(const model::Compute& compute, const Optimiser& optimiser)
    : compute_(compute), optimiser_(optimiser), capture_(compute.new_capture ? compute.new_capture() : nullptr) {
    if (compute.new_capture && !capture_) {
        note_ = "This build has no CUDA graphs, so small batches train more slowly than they could. `packaging/dev "
                "--cuda build` makes one that has.";
    }
}

bool UpdateGraphs::has_graph(const model::BatchSize& size) const {
    return graphs_.contains(size) && graphs_.at(size).replay;
}

model::FixedBuffers& UpdateGraphs::buffers_for(const model::BatchSize& size) {
    auto& buffers = graphs_.try_emplace(size, model::FixedBuffers(compute_.device)).first->second.buffers;
    buffers.rewind();
    return buffers;
}

UpdateOutputs UpdateGraphs::update(const model::BatchSize& size, std::uint64_t dropout_seed, const Work& work) {
    model::restart_dropout(dropout_seed, compute_);
    if (!is_on()) {
        return work();
    }
    auto& graph = graphs_.at(size);
    if (graph.replay) {
        graph.replay();
        return graph.readings;
    }
    if (graph.first_work) {
        return capture_and_compare(graph, dropout_seed, work);
    }
    auto readings = work();
    graph.first_work = work;
    return readings;
}

UpdateOutputs UpdateGraphs::capture_and_compare(Graph& graph, std::uint64_t dropout_seed, const Work& work) {
    std::optional<Backup> backup;
    Tensors replayed;
    auto failure = failure_of([&] {
        backup.emplace(optimiser_);
        graph.replay = capture_([&] { graph.readings = graph.first_work(); });
        model::restart_dropout(dropout_seed, compute_);
        graph.replay();
        replayed = backup->effects(graph.readings);
    });
    if (backup) {
        backup->restore();
    }
    if (!failure.empty()) {
        backup.reset();
        give_up(failure);
    }

    model::restart_dropout(dropout_seed, compute_);
    auto readings = work();
    if (is_on()) {
        bool same = false;
        failure = failure_of([&] { same = std::ranges::equal(replayed, backup->effects(readings), agree); });
        if (!same) {
            give_up(failure.empty() ? "a replay differed from the plain update" : failure);
        }
    }
    return readings;
}

void UpdateGraphs::give_up(const std::string& reason) {
    if (is_on()) {
        note_ = fmt::format("Training goes on without CUDA graphs, since {}. The results are the same, but small "
                            "batches take longer.",
                            reason);
    }
    graphs_.clear();
    capture_ = nullptr;
}

} // namespace eigenscope::train
