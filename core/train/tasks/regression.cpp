#include "core/spec/methods/repina_defaults.hpp"
#include "core/train/standardising.hpp"
#include "core/train/task.hpp"

#include <cmath>

namespace eigenscope::train {
namespace {

/// The squared error, on standardised labels if the settings say so.
class RegressionTask final : public ValueTask {
public:
    model::LabelUnits start_head(TrainingSetup& setup, const model::Model& model,
                                 const Progress& progress) const override {
        const auto units = standardise(setup, model, progress);
        start_bias(setup, model, [](const at::Tensor& labels) { return labels.mean(0); });
        return units;
    }

    double loss_unit(model::LabelUnits units) const override { return std::pow(units.scale, 2); }

    /// The squared error moves an encoder much less than cross-entropy does.
    double strength_scale(const TrainingSetup& /*setup*/) const override { return spec::repina::regression_scale; }

    at::Tensor loss(const MicroBatch& batch, const at::Tensor& predictions) const override {
        return predictions.sub(batch.targets.front()).square().mean(1).dot(batch.shares);
    }

    at::Tensor divergence(const MicroBatch& batch, const at::Tensor& first, const at::Tensor& second) const override {
        return first.sub(second).square().sum().div(batch.batch_rows);
    }
};

} // namespace

const Task& regression_training() {
    static const RegressionTask task;
    return task;
}

} // namespace eigenscope::train
