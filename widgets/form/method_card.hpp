#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/companion_list.hpp"

namespace eigenscope::form {

/// One [[method]], with a field for each parameter that it declares.
class MethodCard : public Card {
public:
    /// `duplicate` is called with the entry when the user asks for the method a second time.
    MethodCard(Draft& draft, study::MethodEntry entry, const std::function<void(const study::MethodEntry&)>& duplicate);

    study::MethodEntry entry() const;

private:
    study::MethodEntry entry_;
    CompanionList* companions_;
};

} // namespace eigenscope::form
