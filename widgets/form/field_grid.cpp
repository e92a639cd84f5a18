#include "widgets/form/field_grid.hpp"

#include "widgets/form/disclosure.hpp"
#include "widgets/form/qt_text.hpp"

#include <QCheckBox>
#include <QGridLayout>
#include <QToolButton>

namespace eigenscope::form {

FieldGrid::FieldGrid(Draft& draft, study::KeyTable table) : draft_(draft), table_(table), grid_(new QGridLayout(this)) {
    grid_->setContentsMargins(0, 0, 0, 0);
    grid_->setHorizontalSpacing(8);
    grid_->setVerticalSpacing(4);
    for (int column = 0; column < columns; ++column) {
        grid_->setColumnStretch(column, 1);
        // An empty column would lose its spacing, and shift the others against the grids above and below.
        grid_->setColumnMinimumWidth(column, 110);
    }
}

void FieldGrid::place(QWidget* widget, int span) {
    if (const int left = columns - next_cell_ % columns; left < span) {
        next_cell_ += left;
    }
    widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    grid_->addWidget(widget, next_cell_ / columns, next_cell_ % columns, 1, span);
    next_cell_ += span;
}

std::string FieldGrid::help_for(const FieldSpec& spec) const {
    return spec.help.empty() ? study::key_help(table_, spec.key) : spec.help;
}

Field* FieldGrid::add_bound(FieldSpec spec, Binding binding) {
    spec.help = help_for(spec);
    auto* field = new Field(draft_, std::move(spec), std::move(binding));
    place(field, field->spec().span);
    return field;
}

Field* FieldGrid::add_path(FieldSpec spec, std::string& path, PathKind kind) {
    auto* field =
        add_bound(std::move(spec),
                  {[&path] { return path; }, [this, &path](const std::string& text) { path = draft_.absolute(text); }});
    const auto title = qt(field->spec().label);
    auto* button = field->add_button(qt(field->spec().key + "_browse"), "Browse…", "Choose it in a dialog");
    connect(button, &QToolButton::clicked, field, [this, field, title, kind, &path] {
        choose_path(this, title, kind, path.empty() ? draft_.folder() : std::filesystem::path(path),
                    [field](const std::string& chosen) { field->set_text(chosen); });
    });
    return field;
}

void FieldGrid::add_flag(const FieldSpec& spec, bool& flag, bool by_default) {
    auto* box = new QCheckBox(qt(spec.label));
    box->setObjectName(qt(spec.key));
    box->setToolTip(QString("<p>%1</p><p>In a study file: <code>%2</code></p>")
                        .arg(qt(help_for(spec)).toHtmlEscaped(), qt(spec.key)));
    box->setChecked(flag);
    const auto summarise = [box, by_default] {
        const bool on = box->isChecked();
        set_summary_entry(box, on == by_default ? QString() : box->text() + (on ? ": yes" : ": no"));
    };
    summarise();
    connect(box, &QCheckBox::toggled, this, [this, &flag, summarise](bool on) {
        flag = on;
        summarise();
        Q_EMIT draft_.edited();
    });
    place(box, spec.span);
}

void FieldGrid::add_reading_options(data::ReadOptions& options) {
    const std::vector<std::string> answers = {"true", "false"};
    add({"header", "Header row", "guessed", answers}, options.header);
    add({"quoted", "Quoted cells", "guessed", answers}, options.quoted);
    add({"encoding", "Encoding", "detected",
         std::vector<std::string>{"utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "gb18030",
                                  "shift_jis"}},
        options.encoding);
    add({"sheet", "Sheet", "the first"}, options.sheet);
    add({"missing_label", "Missing labels", "NA, nan, -1, …"}, options.missing_labels);
    add({"keep_label", "Labels to keep", "such as NA"}, options.kept_labels);
    add({"decimal", "Decimal mark", "guessed", std::vector<std::string>{"point", "comma"}}, options.decimal);
    add_flag({"whole_labels", "A cell is one class"}, options.whole_labels);
    add_flag({"skip_bad_rows", "Skip bad rows"}, options.skip_bad_rows);
}

} // namespace eigenscope::form
