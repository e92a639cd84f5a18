#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/card.hpp"

namespace eigenscope::form {

/// A task's additional evaluation sets.
class SplitList : public CardList {
public:
    SplitList(Draft& draft, const std::map<std::string, study::SplitEntry>& splits);

    std::map<std::string, study::SplitEntry> splits() const;
};

} // namespace eigenscope::form
