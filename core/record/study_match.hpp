#pragma once

#include "core/store/study_record.hpp"

namespace eigenscope::record {

/// The studies in which a new run will be compared, to be reported to the user.
struct StudyMatch {
    std::vector<std::string> studies;
    /// Why the run is not compared with runs that the user may expect. Empty if there are no such runs.
    std::string why_apart;
};

StudyMatch match_studies(const store::RunRecord& own, const std::vector<store::RunRecord>& runs,
                         const std::vector<store::StudyRecord>& studies);

} // namespace eigenscope::record
