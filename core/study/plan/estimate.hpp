#pragma once

#include "core/study/plan/plan.hpp"

namespace eigenscope::study {

/// What a study will cost. Seeds that are added because runs failed are not foreseen.
struct Estimate {
    std::size_t runs = 0;
    /// The runs that have already finished in the workspace. This is known only once the plan has its weights.
    std::size_t finished_runs = 0;
    /// The time that the remaining runs will take.
    double seconds = 0;
    /// Whether the speed is that of the workspace's earlier runs on this machine, rather than a guess.
    bool measured = false;
    /// The peak disk use, including the checkpoints of running runs.
    std::uint64_t bytes = 0;
    std::uint64_t free_bytes = 0;
    /// Why the study cannot start: it needs more than its budget or than is free. Empty if it can.
    std::string obstacle;
    /// The data files whose content is no longer what the study last ran on.
    std::vector<std::string> changed_data;

    /// A sentence for each way in which finished runs fall short of the study, and one on what to do about it.
    std::vector<std::string> shortfalls;

    /// Returns a line such as "15 runs, about 12 min, up to 6.6 GB of disk (80.1 GB free)".
    std::string text() const;
};

/// The workspace need not exist yet.
Estimate estimate_of(const Plan& plan, const std::filesystem::path& workspace);

} // namespace eigenscope::study
