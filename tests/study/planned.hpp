#pragma once

#include "core/study/plan/plan.hpp"
#include "tests/support/workbench.hpp"

namespace eigenscope::study {

inline Plan plan_of(const test::Workbench& bench, const std::string& text) {
    auto plan = make_plan(read_study_file(bench.write("study.toml", text)), {});
    fetch_weights(plan, {});
    return plan;
}

inline Plan plan_of(const test::Workbench& bench, const test::StudyParts& parts) {
    return plan_of(bench, parts.text());
}

} // namespace eigenscope::study
