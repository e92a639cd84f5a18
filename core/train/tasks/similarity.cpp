#include "core/base/error.hpp"
#include "core/spec/methods/repina_defaults.hpp"
#include "core/train/task.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::train {
namespace {

/// CoSENT, or the squared error of each pair's cosine.
class SimilarityTask final : public PairTask {
public:
    void check(const TrainingData& data) const override {
        PairTask::check(data);
        if (data.labels.values.rows != data.rows) {
            throw InputError("there are {} pairs but {} scores", data.rows, data.labels.values.rows);
        }
        if (data.settings.batch_size == 1 && !data.settings.fits_cosines && data.rows > 0) {
            throw InputError(
                R"(CoSENT has nothing to rank in a batch of one pair; raise batch_size, or use similarity_loss = "mse")");
        }
    }

    /// A cosine cannot reach a score beyond ±1, so such scores are mapped to 0 to 1.
    model::LabelUnits start_head(TrainingSetup& setup, const model::Model& /*model*/,
                                 const Progress& /*progress*/) const override {
        auto& scores = setup.labels.values.values;
        if (setup.settings.fits_cosines &&
            std::ranges::any_of(scores, [](float score) { return std::abs(score) > 1; })) {
            const auto [low, high] = std::ranges::minmax(scores);
            std::ranges::for_each(scores, [&](float& score) { score = (score - low) / (high - low); });
        }
        return {};
    }

    double strength_scale(const TrainingSetup& setup) const override {
        return setup.settings.fits_cosines ? spec::repina::cosine_error_scale : spec::repina::cosent_scale;
    }

    /// Returns the places of the first and the second texts, the scores and, for CoSENT, the scale.
    std::vector<at::Tensor> targets_of(std::span<const std::int64_t> rows, const TrainingData& data) const override {
        const auto texts = texts_of(rows, data);
        std::vector targets{places_of(&spec::Pair::first, rows, texts, data),
                            places_of(&spec::Pair::second, rows, texts, data), select_rows(data.labels.values, rows)};
        if (!data.settings.fits_cosines) {
            targets.push_back(at::tensor(static_cast<float>(data.settings.cosine_scale)));
        }
        return targets;
    }

    at::Tensor loss(const MicroBatch& batch, const at::Tensor& vectors) const override {
        const auto& targets = batch.targets;
        const auto& scores = targets[2];
        const auto cosines =
            vectors.index_select(0, targets[0]).mul(vectors.index_select(0, targets[1])).sum(1, /*keepdim=*/true);
        if (targets.size() == 3) {
            return cosines.sub(scores).square().mean();
        }
        // log(1 + Σ exp(scale · (cosine of the lower pair − cosine of the higher pair)))
        const auto leads = cosines.sub(cosines.t()).mul(targets[3]).masked_fill(scores.ge(scores.t()), -INFINITY);
        return at::cat({leads.flatten(), leads.new_zeros({1})}).logsumexp(0);
    }
};

} // namespace

const Task& similarity_training() {
    static const SimilarityTask task;
    return task;
}

} // namespace eigenscope::train
