#include "core/train/head_start.hpp"

#include "core/base/random.hpp"

#include <cmath>

namespace eigenscope::train {
namespace {

void enlarge_small_pooler(const model::Linear& pooler) {
    const auto& matrix = *pooler.weight;
    // Summed on the CPU, so that every device starts from the same values.
    const auto mean_square = matrix.value.to(at::kCPU, at::kDouble).square().mean().item<double>();
    const double factor = 1 / std::sqrt(3 * static_cast<double>(matrix.shape[1]) * mean_square);
    if (factor > 1 && std::isfinite(factor)) {
        matrix.assign(matrix.value.mul(factor));
        if (pooler.bias != nullptr) {
            pooler.bias->assign(pooler.bias->value.mul(factor));
        }
    }
}

} // namespace

void start_head_as_linear(const model::Model& model, std::uint64_t seed) {
    for (const auto& weight : model.weights()) {
        if (!weight.pretrained && weight.is_matrix()) {
            const double bound = 1 / std::sqrt(weight.shape[1]);
            weight.assign(model::draw_uniform(weight.shape, bound, derive_seed(seed, weight.name)));
        }
    }
    // A pooler that was trained under a classifier stays as it is, since the path back to the checkpoint includes it.
    const auto& head = model.network().head;
    if (head && head->dense && head->dense->weight->pretrained && model.config().head_labels.empty()) {
        enlarge_small_pooler(*head->dense);
    }
}

} // namespace eigenscope::train
