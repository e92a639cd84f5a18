#pragma once

#include "core/model/model.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace eigenscope::model {

/// Makes a head's output a score in the labels' units: scale · output + offset.
struct LabelUnits {
    float scale = 1;
    float offset = 0;
};

struct ExportedTask {
    std::vector<std::string> label_names;
    /// If this is empty, the task is single-label classification, or regression if the head has one output.
    std::string problem_type;
    LabelUnits units;
    /// The token that the tokeniser ends every row with; -1 for none.
    int final_id = -1;
};

/// Writes config.json and model.safetensors for the family's sequence classifier in `transformers`, with low-rank
/// updates, reparametrised matrices and the labels' units merged. `original_config` is the text of the config.json that
/// the model was built from.
///
/// A model with a prefix or a prompt becomes a `peft` adapter instead, with those two files in the subfolder `base`.
/// A head that the family's classifier cannot hold comes with a class of its own in Python. Returns false in
/// either case.
bool export_model(const Model& model, const std::string& original_config, const ExportedTask& task,
                  const std::filesystem::path& folder);

/// Writes those two files for the family's bare encoder. The class has a pooler that the model lacks, so that is taken
/// from the checkpoint in `pretrained`. Throws InputError for a model with a prefix or a prompt.
void export_encoder(const Model& model, const std::string& original_config, const std::filesystem::path& pretrained,
                    const std::filesystem::path& folder);

} // namespace eigenscope::model
