#include "core/train/inference.hpp"
#include "core/train/method.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/one_hot.h>
#include <ATen/ops/zeros.h>

namespace eigenscope::train {
namespace {

/// Leaves a term out of a softmax. Unlike −∞, it gives no NaN when it is then multiplied by 0.
constexpr double left_out = -1e30;

at::Tensor unit_rows(const at::Tensor& vectors) {
    return vectors.div(vectors.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12));
}

LossWeights contrastive_weights(const spec::Values& parameters) {
    const double lambda = spec::number_of(parameters, "lambda");
    return {.task = 1 - lambda, .penalty = lambda};
}

/// Supervised contrastive learning: draws each row's vector towards those of its class in the batch, and away from the
/// others. The penalty is a sum over anchors, to which a row that is alone in its class adds 0.
class InBatchContrast : public Method {
public:
    explicit InBatchContrast(const MethodSetup& setup)
        : Method(contrastive_weights(setup.parameters)),
          temperature_(spec::number_of(setup.parameters, "temperature")) {}

    bool needs_whole_batch() const override { return true; }

    at::Tensor penalty(const MicroBatch& batch, const TaskOutput& output) override {
        const auto& classes = batch.targets.front();
        const auto vectors = unit_rows(output.encoded.pooled);
        const auto itself = at::eye(vectors.size(0), vectors.options().dtype(at::kBool));
        const auto log_shares = vectors.mm(vectors.t()).div(temperature_).masked_fill(itself, left_out).log_softmax(1);
        const auto positives = classes.unsqueeze(1).eq(classes).logical_and(itself.logical_not());
        return log_shares.mul(positives).sum(1).div(positives.sum(1).clamp_min(1)).sum().neg();
    }

private:
    double temperature_;
};

/// Supervised contrastive learning over the whole training set, with each other row replaced by its class's centre, so
/// that it works at any batch size. The centres are constants, refreshed a few times in a run.
class CentreContrast : public Method {
public:
    explicit CentreContrast(const MethodSetup& setup)
        : Method(contrastive_weights(setup.parameters)), model_(setup.model),
          temperature_(spec::number_of(setup.parameters, "temperature")),
          refreshes_(spec::integer_of(setup.parameters, "refreshes")),
          centres_(setup.model.add_weight("centres", model::Role::auxiliary,
                                          at::zeros(model_.network().head->output.weight->shape))) {
        centres_.trained = false;
    }

    double prepare(const TrainingSetup& setup, const Progress& /*progress*/) override {
        setup_ = &setup;
        const std::vector<std::int64_t> labels(setup.labels.classes.begin(), setup.labels.classes.end());
        membership_ = at::one_hot(model_.compute().indices(labels), setup.classes).to(at::kFloat);
        class_sizes_ = membership_.sum(0);
        return 0;
    }

    void before_update(int step) override {
        const auto period_of = [&](std::int64_t at_step) {
            return at_step * refreshes_ / setup_->settings.total_steps(setup_->rows());
        };
        if (step > 0 && period_of(step) == period_of(step - 1)) {
            return;
        }
        std::vector<at::Tensor> vectors;
        infer(model_, setup_->texts, {},
              [&](const model::Output& output) { vectors.push_back(unit_rows(output.pooled)); },
              "Computing the class centres", {});
        centres_.assign(membership_.t().mm(at::cat(vectors)).div(class_sizes_.clamp_min(1).unsqueeze(1)));
    }

    at::Tensor penalty(const MicroBatch& batch, const TaskOutput& output) override {
        const auto& classes = batch.targets.front();
        // one_hot would read the labels back to check them.
        const auto own_class = classes.unsqueeze(1).eq(at::arange(setup_->classes, classes.options())).to(at::kFloat);
        const auto other_rows = class_sizes_.sub(own_class);
        const auto scores = unit_rows(output.encoded.pooled).mm(centres_.value.t()).div(temperature_);
        const auto log_total = scores.add(other_rows.log().clamp_min(left_out)).logsumexp(1);
        const auto has_positives = other_rows.mul(own_class).sum(1).gt(0);
        return log_total.sub(scores.mul(own_class).sum(1)).mul(has_positives).sum();
    }

private:
    const model::Model& model_;
    double temperature_;
    int refreshes_;
    /// Classes × d.
    model::Weight& centres_;
    const TrainingSetup* setup_ = nullptr;
    /// Training rows × classes, 1 at each row's class.
    at::Tensor membership_;
    at::Tensor class_sizes_;
};

} // namespace

std::unique_ptr<Method> make_contrastive(const MethodSetup& setup) {
    if (spec::choice_of(setup.parameters, "against") == "centres") {
        return std::make_unique<CentreContrast>(setup);
    }
    return std::make_unique<InBatchContrast>(setup);
}

} // namespace eigenscope::train
