#pragma once

#include "core/spec/model_config.hpp"
#include "core/study/file/study_file.hpp"

// From what a study states for a [[method]] to the value of each of its settings.
namespace eigenscope::study {

struct MethodSettings {
    spec::Values parameters;
    spec::MethodValues with;
    spec::Values training;

    /// Under the keys that `own_keys` gives them.
    spec::Values by_key() const;
    bool operator==(const MethodSettings&) const = default;
};

/// A method's keys, and those of the methods that it is with as "lora.rank".
Grid own_keys(const MethodEntry& method);
/// Every key that the entry may have, named as in `own_keys`.
std::vector<spec::Parameter> declared_keys(const MethodEntry& method, const spec::ModelConfig& model);
/// Whether the values are just "paper", and the parameter has a paper's grid for that to stand for.
bool asks_for_paper(const spec::Parameter& parameter, const std::vector<spec::Value>& values);

bool is_rate(std::string_view key);
/// The default learning rates of the method or one that it is with; of several, the lowest. Empty for most methods.
spec::Values own_rates(const MethodEntry& method);
/// Whether the rates of [training] and [task.training] are for this method. They are not if it has rates of its own,
/// unless every method on the task has.
bool shares_rates(const StudyFile& study, const TaskEntry& task, const MethodEntry& method);

/// The method's keys over the task's over the study's, checked.
Grid stated_grid(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                 const spec::ModelConfig& model, bool shares_rates);

/// One point of that grid, with the defaults for what it leaves out. An empty value leaves its setting unset.
MethodSettings resolved(const MethodEntry& method, spec::ModelConfig model, const spec::Values& point);

/// The [[method]] that most likely gave these settings, or null if none can have.
const MethodEntry* entry_behind(const StudyFile& study, const std::string& model, const std::string& task,
                                const std::string& method, const MethodSettings& settings);

} // namespace eigenscope::study
