#pragma once

#include "core/study/file/study_file.hpp"
#include "widgets/form/card.hpp"

namespace eigenscope::form {

class DataView;
class Field;
class FieldGrid;
class SplitList;

/// The names of the catalogue's tasks.
std::vector<std::string> catalogue_names();

/// One [[task]]: its files, a preview of them, and the choice of rows.
class TaskCard : public Card {
public:
    TaskCard(Draft& draft, study::TaskEntry entry);

    study::TaskEntry entry() const;
    void show_findings(const launch::TaskFindings& findings);

private:
    void add_source_fields(FieldGrid& fields);
    void add_column_fields(FieldGrid& fields);
    void add_row_fields(FieldGrid& fields);
    void add_label_fields(FieldGrid& fields);
    std::string describe_source();

    /// Its `splits` member is out of date, since `splits_` edits the splits.
    study::TaskEntry entry_;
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
