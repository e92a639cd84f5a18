#pragma once

#include "core/study/study_file.hpp"
#include "widgets/form/card.hpp"

namespace eigenscope::form {

/// One [[method]], with a field for each parameter that it declares.
class MethodCard : public Card {
public:
    /// `duplicate` is called with the entry when the user asks for the method a second time.
    MethodCard(Draft& draft, study::MethodEntry entry, const std::function<void(const study::MethodEntry&)>& duplicate);

    const study::MethodEntry& entry() const { return entry_; }

private:
    study::MethodEntry entry_;
};

} // namespace eigenscope::form
