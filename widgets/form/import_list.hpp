#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/card.hpp"

namespace eigenscope::form {

/// The Hugging Face Trainer folders that are imported and compared with the study's own runs.
class ImportList : public CardList {
public:
    ImportList(Draft& draft, const std::vector<study::ImportEntry>& imports);

    std::vector<study::ImportEntry> imports() const;
};

} // namespace eigenscope::form
