#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/card.hpp"

#include <QPointer>

class QMenu;

namespace eigenscope::form {

class TaskCard;

/// The tasks to fine-tune on, then the retention tasks, and the ways to add one of either.
class TaskList : public QWidget {
public:
    TaskList(Draft& draft, const std::vector<study::TaskEntry>& tasks);

    std::vector<study::TaskEntry> tasks() const;

private:
    std::vector<TaskCard*> cards() const;
    Card* make_card(study::TaskEntry entry, bool open);
    void move_card(TaskCard* card);
    void add_task(study::TaskEntry entry);
    void add_own_file(const std::filesystem::path& file);
    void add_retention_buttons();
    QMenu* catalogue_menu(bool fine_tune);

    Draft& draft_;
    CardList* tuned_;
    CardList* retention_;
    /// The cards of both lists, in the study file's order. Some may have been removed.
    std::vector<QPointer<Card>> added_;
};

} // namespace eigenscope::form
