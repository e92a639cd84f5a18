#include "core/train/standardising.hpp"

#include "core/train/inference.hpp"
#include "core/train/saved_tensors.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::train {
namespace {

const std::string units_name = "weights/label_units";

struct Line {
    double slope = 1;
    double intercept = 0;
};

double mean_of(const at::Tensor& values) {
    return values.mean().item<double>();
}

double deviation_of(const at::Tensor& values) {
    return std::sqrt(mean_of(values.sub(values.mean()).square()));
}

/// Fits a line from a kept head's outputs to the labels. A head that beats predicting the mean label is already in the
/// labels' units.
Line line_to_labels(const TrainingSetup& setup, const model::Model& model, const Progress& progress) {
    constexpr std::size_t most_rows = 256;
    // This floor keeps the slope above 0, so that a head that is unrelated to the labels still passes gradients on.
    constexpr double least_correlation = 0.1;
    const auto count = std::min(most_rows, setup.texts.size());
    std::vector<spec::Tokens> rows;
    std::vector<double> sample;
    for (std::size_t index = 0; index < count; ++index) {
        rows.push_back(setup.texts[index * setup.texts.size() / count]);
        sample.push_back(setup.labels.values.values[index * setup.texts.size() / count]);
    }
    std::vector<at::Tensor> parts;
    infer(
        model, rows, {}, [&](const model::Output& output) { parts.push_back(output.logits.flatten()); },
        "Comparing the checkpoint's head with the labels", progress);
    const auto outputs = at::cat(parts).cpu().to(at::kDouble);
    const auto labels = at::tensor(sample);
    const double spread = deviation_of(labels);
    if (std::sqrt(mean_of(outputs.sub(labels).square())) < spread) {
        return {};
    }
    const double own_spread = deviation_of(outputs);
    const double covariance = mean_of(outputs.sub(outputs.mean()).mul(labels.sub(labels.mean())));
    const double slope =
        own_spread > 0 ? std::max(covariance / own_spread, least_correlation * spread) / own_spread : 0;
    return {slope, mean_of(labels) - slope * mean_of(outputs)};
}

} // namespace

model::LabelUnits standardise(TrainingSetup& setup, const model::Model& model, const Progress& progress) {
    if (!setup.settings.standardise || setup.labels.empty()) {
        return {};
    }
    const auto labels = as_tensor(setup.labels.values, 1).to(at::kDouble);
    const auto spread = static_cast<float>(deviation_of(labels));
    model::LabelUnits units{.scale = spread > 0 ? spread : 1, .offset = static_cast<float>(mean_of(labels))};
    const auto& output = model.network().head->output;
    if (setup.keep_head) {
        const auto line = line_to_labels(setup, model, progress);
        output.weight->assign(output.weight->value.to(at::kDouble).mul(line.slope / units.scale));
        if (output.bias != nullptr) {
            const auto bias = output.bias->value.to(at::kDouble).mul(line.slope);
            output.bias->assign(bias.add(line.intercept - units.offset).div(units.scale));
        } else {
            units.offset = static_cast<float>(line.intercept);
        }
    } else if (output.bias == nullptr && std::abs(units.offset) <= units.scale) {
        // So small an offset is soon learned, and without it the model can be exported as the family's standard
        // classifier.
        units.offset = 0;
    }
    for (auto& label : setup.labels.values.values) {
        label = static_cast<float>((double{label} - units.offset) / units.scale);
    }
    return units;
}

Matrix in_units(Matrix outputs, model::LabelUnits units) {
    for (auto& output : outputs.values) {
        output = std::fma(units.scale, output, units.offset);
    }
    return outputs;
}

void save_units(spec::TensorSink& checkpoint, model::LabelUnits units) {
    if (units.scale != 1 || units.offset != 0) {
        save_tensor(checkpoint, units_name, at::tensor({units.scale, units.offset}));
    }
}

model::LabelUnits load_units(const spec::TensorSource& checkpoint) {
    if (std::ranges::count(checkpoint.names(), units_name) == 0) {
        return {};
    }
    const auto stored = load_tensor(checkpoint, units_name, {2});
    return {stored[0].item<float>(), stored[1].item<float>()};
}

} // namespace eigenscope::train
