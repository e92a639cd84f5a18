#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/card.hpp"

namespace eigenscope::form {

/// Edits a method's `with` key: a card for each method that it is combined with, and a menu to add more.
class CompanionList : public CardList {
public:
    CompanionList(Draft& draft, const std::string& method, const std::map<std::string, study::Grid>& with);

    std::map<std::string, study::Grid> with() const;

private:
    void add(const std::string& name, const study::Grid& values);

    Draft& draft_;
};

} // namespace eigenscope::form
