#pragma once

#include "core/results/runs/member.hpp"

#include <string>
#include <vector>

namespace eigenscope::results {

/// One fact about some runs.
struct Detail {
    std::string section;
    std::string name;
    /// One value for each run, which is empty if the run has none.
    std::vector<std::string> values;

    bool differs() const;
};

/// The runs' state, scores, settings, provenance and load report, section by section.
std::vector<Detail> run_details(const std::vector<Member>& runs);

} // namespace eigenscope::results
