#pragma once

#include "core/study/file/key_help.hpp"
#include "widgets/form/dialogs.hpp"
#include "widgets/form/field.hpp"

class QGridLayout;

namespace eigenscope::form {

/// Lays fields out in rows of equal columns. The values that the fields are bound to must outlive the grid.
class FieldGrid : public QWidget {
public:
    static constexpr int columns = 4;

    /// `table` is the table of the study file that has the fields' keys.
    explicit FieldGrid(Draft& draft, study::KeyTable table = study::KeyTable::top_level);

    Field* add_bound(FieldSpec spec, Binding binding);

    template <typename Value>
    Field* add(FieldSpec spec, Value& value) {
        return add_bound(std::move(spec), bound_to(value));
    }

    /// Adds a field with a Browse button. `path` is stored as an absolute path.
    Field* add_path(FieldSpec spec, std::string& path, PathKind kind);
    /// Adds a check box. A folded section lists it only if it differs from `by_default`.
    void add_flag(const FieldSpec& spec, bool& flag, bool by_default = false);
    /// Adds the rarely needed keys that say how a file is read, such as header, encoding and skip_bad_rows.
    void add_reading_options(data::ReadOptions& options);

    Draft& draft() const { return draft_; }

private:
    void place(QWidget* widget, int span);
    std::string help_for(const FieldSpec& spec) const;

    Draft& draft_;
    study::KeyTable table_;
    QGridLayout* grid_;
    int next_cell_ = 0;
};

} // namespace eigenscope::form
