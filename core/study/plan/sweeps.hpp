#pragma once

#include "core/study/plan/plan.hpp"
#include "core/study/settings/variants.hpp"

// Turns a study's methods and imports into the plan's sweeps. Private to core/study.
namespace eigenscope::study {

/// One model with one draw of one task's rows.
struct Setup {
    std::size_t model;
    std::size_t condition;
    const TaskData& task;
    const Draw& draw;
};

/// Makes a trial with the analyses that the study asks of the finished model, and adds the bias-only run if those
/// analyses or debiasing need one.
Trial make_trial(Plan& plan, const Setup& setup, const Variant& variant, store::RunRecord run, std::string identity);
/// Returns the settings kept from the earlier launch, except those that have no effect with this model and task.
KeptSettings kept_for(const Plan& plan, const Setup& setup, const MethodEntry& method);

/// Both functions also add the bias-only run if one is needed.
void add_method(Plan& plan, const Setup& setup, const MethodEntry& method, const Progress& progress);
void add_import(Plan& plan, const Setup& setup, const ImportEntry& entry, const Progress& progress);

} // namespace eigenscope::study
