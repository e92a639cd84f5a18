#pragma once

// The record that every seed of one setting starts from.

#include "core/study/plan/sweeps.hpp"
#include "core/study/settings/variants.hpp"

namespace eigenscope::study {

/// The setup's model, with the defaults that suit its kind of task.
spec::ModelConfig config_of(const Plan& plan, const Setup& setup);

/// If the task has a single output, a head with a single output is taken to predict it, whatever that output is named.
Head head_for(const std::vector<std::string>& own_labels, const std::vector<std::string>& head_labels,
              const TaskData& task, bool trains);

store::RunRecord prototype_of(const Plan& plan, const Setup& setup, const Variant& variant, const Head& head);

} // namespace eigenscope::study
