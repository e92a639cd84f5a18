#pragma once

#include "core/study/plan/plan.hpp"

// Turns a study's methods and imports into the plan's sweeps. Private to core/study.
namespace eigenscope::study {

/// One model with one draw of one task's rows.
struct Setup {
    std::size_t model;
    std::size_t condition;
    const TaskData& task;
    const Draw& draw;
};

/// Both functions also add the bias-only run if one is needed.
void add_method(Plan& plan, const Setup& setup, const MethodEntry& method, const Progress& progress);
void add_import(Plan& plan, const Setup& setup, const ImportEntry& entry, const Progress& progress);

} // namespace eigenscope::study
