#pragma once

#include "widgets/form/dialogs.hpp"
#include "widgets/form/field.hpp"

class QGridLayout;

namespace eigenscope::form {

/// Fields in rows of equal columns. The values that they are bound to must outlive it.
class FieldGrid : public QWidget {
public:
    static constexpr int columns = 4;

    explicit FieldGrid(Draft& draft);

    Field* add_bound(FieldSpec spec, Binding binding);

    template <typename Value>
    Field* add(FieldSpec spec, Value& value) {
        return add_bound(std::move(spec), bound_to(value));
    }

    /// With a button to browse. `path` is kept absolute.
    Field* add_path(FieldSpec spec, std::string& path, PathKind kind);
    /// A check box. The key's default is `by_default`.
    void add_flag(const FieldSpec& spec, bool& flag, bool by_default = false);
    /// The rarely needed keys of `columns`: header, quoted and skip_bad_rows.
    void add_reading_options(data::ReadOptions& options);

    Draft& draft() const { return draft_; }

private:
    void place(QWidget* widget, int span);

    Draft& draft_;
    QGridLayout* grid_;
    int next_cell_ = 0;
};

} // namespace eigenscope::form
