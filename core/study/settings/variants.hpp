#pragma once

#include "core/study/settings/locked_settings.hpp"

namespace eigenscope::study {

/// One point of a method's grids, checked and with every default filled in.
struct Variant : MethodSettings {
    /// "REPINA-I", or "REPINA-I (layer = 5)" where `layer` is reported rather than chosen.
    std::string series;
    /// The series without its debiasing and learning rate.
    std::string family;
    /// The values of the keys that are chosen on held-out rows, such as "lambda = 0.1"; empty if there are none.
    std::string setting;
    /// See store::SeriesSettings::shares_rates.
    bool shares_rates = true;
    /// A note for the user on where the settings come from; usually empty.
    std::string note;
};

/// Returns every point of the grids that apply to a method on a task. Without held-out rows nothing can be chosen, so
/// each point is a series of its own. Throws InputError for a value that does not suit the model.
std::vector<Variant> variants_of(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                                 const std::string& model_name, const spec::ModelConfig& model, bool has_holdout,
                                 const KeptSettings& kept);

} // namespace eigenscope::study
