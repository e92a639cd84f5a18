#pragma once

#include "core/store/study_record.hpp"

namespace eigenscope::record {

/// What a new run will be compared with, to tell its user.
struct Standing {
    std::vector<std::string> studies;
    /// Why it is not compared with runs that the user may expect; empty if there are none.
    std::string why_apart;
};

Standing standing_of(const store::RunRecord& own, const std::vector<store::RunRecord>& runs,
                     const std::vector<store::StudyRecord>& studies);

} // namespace eigenscope::record
