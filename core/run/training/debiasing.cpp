#include "core/run/training/debiasing.hpp"

#include "core/run/training/checkpoints.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::run {
namespace {

/// The log-probability of an output that the bias-only model lacks. It is finite, so that sums with it stay finite.
constexpr float impossible = -1e4F;

void take_log_softmax(std::span<float> logits) {
    const float largest = std::ranges::max(logits);
    double total = 0;
    for (const float logit : logits) {
        total += std::exp(logit - largest);
    }
    for (float& logit : logits) {
        logit -= largest + static_cast<float>(std::log(total));
    }
}

} // namespace

void write_bias_predictions(const RunContext& context, const train::LoadedModel& model) {
    const auto& task = context.configuration.task;
    auto logits = model.logits(context.tokenise(*task.predicts, task.outputs).tokens, context.heartbeat.progress());
    for (std::size_t row = 0; row < logits.rows; ++row) {
        take_log_softmax(logits.row(row));
    }
    store::write_checkpoint(context.folder.predictions_path(), {.run = context.record.id},
                            [&](spec::TensorSink& file) { store::write_tensor(file, "log_probabilities", logits); });
}

Matrix read_bias_predictions(const RunContext& context) {
    const auto& task = context.configuration.task;
    const auto helper = context.workspace.read_run(task.bias_run);
    if (helper.status != store::Status::finished) {
        throw std::runtime_error(fmt::format("it needs the bias-only run {}, whose status is {}; run the study again",
                                             helper.id, store::status_name(helper.status)));
    }
    const auto stored =
        open_checkpoint(context.workspace.run(helper.id).predictions_path(), helper)->matrix("log_probabilities");
    const auto& names = helper.configuration.task.outputs;
    Matrix by_name(stored.rows, task.outputs.size());
    for (std::size_t output = 0; output < by_name.columns; ++output) {
        const auto column = std::ranges::find(names, task.outputs[output]);
        for (std::size_t row = 0; row < by_name.rows; ++row) {
            by_name.row(row)[output] = column == names.end() ? impossible : stored.row(row)[column - names.begin()];
        }
    }
    return by_name;
}

} // namespace eigenscope::run
