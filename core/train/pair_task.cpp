#include "core/base/error.hpp"
#include "core/train/task.hpp"

#include <ATen/ops/tensor.h>

#include <algorithm>

namespace eigenscope::train {

void PairTask::check(const TrainingData& data) const {
    if (data.pairs == nullptr || data.pairs->rows.size() != data.rows) {
        throw InputError("an embedding model is trained on pairs of texts, and there are none");
    }
}

std::vector<std::int64_t> PairTask::texts_of(std::span<const std::int64_t> rows, const TrainingData& data) const {
    std::vector<std::int64_t> texts;
    for (const auto row : rows) {
        const spec::Pair& pair = data.pairs->rows[row];
        texts.insert(texts.end(), {pair.first, pair.second});
        texts.insert(texts.end(), pair.negatives.begin(), pair.negatives.end());
    }
    std::ranges::sort(texts);
    texts.erase(std::ranges::unique(texts).begin(), texts.end());
    return texts;
}

at::Tensor PairTask::places_of(std::int64_t spec::Pair::* text, std::span<const std::int64_t> rows,
                               const std::vector<std::int64_t>& texts, const TrainingData& data) {
    std::vector<std::int64_t> places(rows.size());
    std::ranges::transform(rows, places.begin(), [&](std::int64_t row) {
        return std::ranges::lower_bound(texts, data.pairs->rows[row].*text) - texts.begin();
    });
    return at::tensor(places, at::kLong);
}

TaskOutput PairTask::forward(const model::Model& model, const MicroBatch& batch, const model::Request& request) const {
    const int top = model.config().layers;
    auto wanted = request;
    if (batch.modules != nullptr) {
        wanted.layers.push_back(top);
    }
    TaskOutput output{.encoded = model.forward(*batch.inputs, wanted)};
    const model::Output& encoded = output.encoded;
    const auto vectors = batch.modules == nullptr
                             ? encoded.pooled
                             : batch.modules->embed(encoded.packing, encoded.states.at(top), batch.prompt_tokens)
                                   .narrow(0, 0, batch.inputs->rows);
    output.predictions = vectors.div(vectors.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12));
    return output;
}

at::Tensor PairTask::divergence(const MicroBatch& batch, const at::Tensor& first, const at::Tensor& second) const {
    return first.sub(second).square().sum().div(batch.batch_texts);
}

} // namespace eigenscope::train
