#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/card.hpp"

class QMenu;

namespace eigenscope::form {

/// The study's tasks, and the ways to add one.
class TaskList : public CardList {
public:
    TaskList(Draft& draft, const std::vector<study::TaskEntry>& tasks);

    std::vector<study::TaskEntry> tasks() const;

private:
    void add_task(study::TaskEntry entry);
    void add_own_file(const std::filesystem::path& file);
    QMenu* catalogue_menu();

    Draft& draft_;
};

} // namespace eigenscope::form
