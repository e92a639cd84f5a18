#pragma once

#include "core/model/export.hpp"
#include "core/train/trainer.hpp"

// A head moves by about the learning rate at each update, so regression trains on standardised labels. The units that
// undo this are saved with the weights.
namespace eigenscope::train {

/// If the settings ask for it, standardises the setup's labels and rescales a kept head to match. Returns the units
/// that undo the standardisation.
model::LabelUnits standardise(TrainingSetup& setup, const model::Model& model, const Progress& progress);

Matrix in_units(Matrix outputs, model::LabelUnits units);

/// Writes nothing if the scale is 1 and the offset is 0.
void save_units(spec::TensorSink& checkpoint, model::LabelUnits units);
model::LabelUnits load_units(const spec::TensorSource& checkpoint);

} // namespace eigenscope::train
