#pragma once

#include "core/spec/model_config.hpp"
#include "core/study/study_file.hpp"

namespace eigenscope::study {

/// One point of a method's grids, checked and with every default filled in.
struct Variant {
    /// "REPINA-I", or "REPINA-I (layer = 5)" where `layer` is reported rather than chosen.
    std::string series;
    /// The series without its debiasing and learning rate.
    std::string family;
    /// The values of the keys that are chosen on held-out rows, such as "lambda = 0.1"; empty if there are none.
    std::string setting;
    spec::Values parameters;
    spec::MethodValues with;
    spec::Values training;
    /// Whether the current edition of defaults would give it other settings than the study's does.
    bool outdated = false;
};

/// A method's keys, and those of the methods that it is with as "lora.rank".
Grid own_keys(const MethodEntry& method);

/// Every point of the grids that apply to a method on a task. Without held-out rows nothing can be chosen, so each
/// point is a series of its own. Throws InputError for a value that does not suit the model.
std::vector<Variant> variants_of(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                                 const std::string& model_name, const spec::ModelConfig& model, bool has_holdout);

/// Whether the values are just "paper", and the parameter has a paper's grid for that to stand for.
bool asks_for_paper(const spec::Parameter& parameter, const std::vector<spec::Value>& values);

} // namespace eigenscope::study
