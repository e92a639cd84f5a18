#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/card.hpp"

#include <functional>

class QToolButton;

namespace eigenscope::form {

class DataView;
class Field;
class FieldGrid;
class Note;
class SplitList;

/// The names of the catalogue's tasks.
std::vector<std::string> catalogue_names();

/// One [[task]], to fine-tune on or for retention: its files, a preview of them, and the choice of rows.
class TaskCard : public Card {
public:
    /// `move` is called when the user wants the task in the other list.
    TaskCard(Draft& draft, study::TaskEntry entry, const std::function<void(TaskCard*)>& move);

    study::TaskEntry entry() const;
    /// For a file that was just added: fills in the kind that suits it, once it has been looked at.
    void take_proposed_kind() { takes_proposal_ = true; }
    void show_findings(const launch::TaskFindings& findings);

private:
    void add_source_fields(FieldGrid& fields);
    void add_share_field(FieldGrid& fields);
    void add_embedding_fields(FieldGrid& fields);
    void add_retention_fields(FieldGrid& fields);
    void add_column_fields(FieldGrid& fields);
    void add_row_fields(FieldGrid& fields);
    void add_label_fields(FieldGrid& fields);
    std::string describe_source();

    /// Its `splits` member is out of date, since `splits_` edits the splits.
    study::TaskEntry entry_;
    bool takes_proposal_ = false;
    QToolButton* move_;
    Note* recognised_;
    DataView* view_;
    SplitList* splits_;
    Field* train_ = nullptr;
    Field* eval_ = nullptr;
    Field* train_size_ = nullptr;
    Field* text_ = nullptr;
    Field* label_ = nullptr;
    Field* kind_ = nullptr;
    Field* metric_ = nullptr;
    Field* positive_ = nullptr;
};

} // namespace eigenscope::form
