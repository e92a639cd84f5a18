#pragma once

#include "core/results/runs/member.hpp"

#include <string>
#include <vector>

namespace eigenscope::results {

/// One fact about some runs.
struct Detail {
    std::string section;
    std::string name;
    /// One for each run; empty where it has none.
    std::vector<std::string> values;

    bool differs() const;
};

/// State, scores, settings, provenance and load report, section by section.
std::vector<Detail> run_details(const std::vector<Member>& runs);

} // namespace eigenscope::results
