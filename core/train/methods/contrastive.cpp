#ifdef EIGENSCOPE_DECLARING

#include "core/base/error.hpp"
#include "core/spec/method_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> contrastive_parameters(const ModelConfig& /*model*/) {
    return {{.name = "lambda",
             .help = "Weight of the contrastive loss; the task's loss gets 1 − lambda",
             .default_value = 0.9,
             .maximum = 1},
            {.name = "temperature", .help = "Divides the cosine similarities", .default_value = 0.3, .minimum = 1e-3},
            {.name = "against",
             .help = "Contrasts a row with the batch's other rows, or with the training set's class centres",
             .kind = ValueKind::choice,
             .default_value = "batch",
             .choices = {"batch", "centres"}},
            {.name = "refreshes",
             .help = "Times in a run that the class centres are computed",
             .kind = ValueKind::integer,
             .default_value = 10,
             .minimum = 1}};
}

void check_contrastive(const ModelConfig& /*model*/, const Values& parameters, const Values& training) {
    if (choice_of(parameters, "against") != "batch") {
        return;
    }
    const int batch_size = integer_of(training, "batch_size");
    if (const int part = integer_of(training, "micro_batch_size"); part > 0 && part < batch_size) {
        throw InputError("scl compares all rows of a batch, so it cannot take them {} at a time; remove "
                         "micro_batch_size, or use against = \"centres\"",
                         part);
    }
    if (batch_size < 3) {
        throw InputError("scl has nothing to contrast in a batch of {}; raise batch_size to 3 or more, or use "
                         "against = \"centres\"",
                         batch_size);
    }
}

} // namespace

Method declare_contrastive() {
    return {.name = "scl",
            .title = "SCL",
            .summary = "Supervised contrastive learning: draws each class's vectors together",
            .needs_classes = true,
            .parameters = contrastive_parameters,
            .check = check_contrastive};
}

} // namespace eigenscope::spec

#else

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

    at::Tensor penalty(const MicroBatch& batch, const model::Output& output) override {
        const auto vectors = unit_rows(output.pooled);
        const auto itself = at::eye(vectors.size(0), vectors.options().dtype(at::kBool));
        const auto log_shares = vectors.mm(vectors.t()).div(temperature_).masked_fill(itself, left_out).log_softmax(1);
        const auto positives = batch.labels.unsqueeze(1).eq(batch.labels).logical_and(itself.logical_not());
        return log_shares.mul(positives).sum(1).div(positives.sum(1).clamp_min(1)).sum().neg();
    }

private:
    double temperature_;
};

/// The same over the whole training set, with each other row replaced by its class's centre, so that it works at any
/// batch size. The centres are constants, refreshed a few times in a run.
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

    double prepare(const Job& job, const Progress& /*progress*/) override {
        job_ = &job;
        const std::vector<std::int64_t> labels(job.labels.begin(), job.labels.end());
        membership_ = at::one_hot(model_.compute().indices(labels), job.classes).to(at::kFloat);
        class_sizes_ = membership_.sum(0);
        return 0;
    }

    void before_update(int step) override {
        const auto period_of = [&](std::int64_t at_step) {
            return at_step * refreshes_ / job_->settings.total_steps(job_->rows.size());
        };
        if (step > 0 && period_of(step) == period_of(step - 1)) {
            return;
        }
        std::vector<at::Tensor> vectors;
        infer(model_, job_->rows, {}, [&](const model::Output& output) { vectors.push_back(unit_rows(output.pooled)); },
              "Computing the class centres", {});
        centres_.assign(membership_.t().mm(at::cat(vectors)).div(class_sizes_.clamp_min(1).unsqueeze(1)));
    }

    at::Tensor penalty(const MicroBatch& batch, const model::Output& output) override {
        // one_hot would read the labels back to check them.
        const auto own_class =
            batch.labels.unsqueeze(1).eq(at::arange(job_->classes, batch.labels.options())).to(at::kFloat);
        const auto other_rows = class_sizes_.sub(own_class);
        const auto scores = unit_rows(output.pooled).mm(centres_.value.t()).div(temperature_);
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
    const Job* job_ = nullptr;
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

#endif
