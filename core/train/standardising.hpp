#pragma once

#include "core/model/export.hpp"
#include "core/train/trainer.hpp"

// A head moves by about the learning rate at each update, so regression trains on standardised labels. The units that
// undo this are saved with the weights.
namespace eigenscope::train {

/// Standardises the job's targets, and a kept head with them. Returns the units that undo it.
model::LabelUnits standardise(TrainingSetup& setup, const model::Model& model, const Progress& progress);

Matrix in_units(Matrix outputs, model::LabelUnits units);

/// Units that change nothing are not written.
void save_units(spec::TensorSink& checkpoint, model::LabelUnits units);
model::LabelUnits load_units(const spec::TensorSource& checkpoint);

} // namespace eigenscope::train
