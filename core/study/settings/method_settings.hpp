#pragma once

#include "core/spec/model_config.hpp"
#include "core/study/file/study_file.hpp"

// Resolves what a study states for a [[method]] to a value for each setting.
namespace eigenscope::study {

struct MethodSettings {
    spec::Values parameters;
    spec::MethodValues with;
    spec::Values training;

    /// Returns all settings in one map, named as in `own_keys`.
    spec::Values by_key() const;
    bool operator==(const MethodSettings&) const = default;
};

/// Returns the keys that a [[method]] states. Those of the methods in its `with` have a prefix, as in "lora.rank".
Grid own_keys(const MethodEntry& method);
/// Every key that the entry may have, named as in `own_keys`.
std::vector<spec::Parameter> declared_keys(const MethodEntry& method, const spec::ModelConfig& model);
/// Whether the values are just "paper", and the parameter has a paper's grid for that to stand for.
bool asks_for_paper(const spec::Parameter& parameter, const std::vector<spec::Value>& values);

bool is_rate(std::string_view key);
/// Returns the default learning rates of the method or of one in its `with`, the lowest if there are several. Most
/// methods have none.
spec::Values own_rates(const MethodEntry& method);
/// Whether the learning rates of [training] and [task.training] apply to this method. They do not if it has its own
/// default rates, unless every method on the task has such rates.
bool shares_rates(const StudyFile& study, const TaskEntry& task, const MethodEntry& method);

/// Returns the checked grid, in which the method's keys override the task's, and the task's override the study's.
Grid stated_grid(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                 const spec::ModelConfig& model, bool shares_rates);

/// Resolves one point of that grid, with the defaults for what it leaves out. An empty value leaves its setting unset.
MethodSettings resolved(const MethodEntry& method, spec::ModelConfig model, const spec::Values& point);

/// Returns the [[method]] that most likely produced these settings, or null if none could have.
const MethodEntry* entry_behind(const StudyFile& study, const std::string& model, const std::string& task,
                                const std::string& method, const MethodSettings& settings);

} // namespace eigenscope::study
