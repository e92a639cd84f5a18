#pragma once

#include "core/launch/preflight/findings.hpp"

#include <QWidget>
#include <functional>

class QTableWidget;
class QGridLayout;

namespace eigenscope::form {

class Note;

/// A task's first rows, with the role of each column in its heading, above the overview of its files.
class DataView : public QWidget {
public:
    using ColumnsChosen = std::function<void(const std::vector<std::string>& text, const std::string& label)>;

    /// `chosen` is called with the new columns when the user gives a column a role by clicking its heading.
    explicit DataView(ColumnsChosen chosen);

    void show_findings(const launch::TaskFindings& findings);

private:
    void fill_table();
    void fill_overview();
    void offer_roles(int column);

    ColumnsChosen chosen_;
    launch::TaskFindings shown_;
    QTableWidget* table_;
    Note* caption_;
    Note* error_;
    QGridLayout* overview_;
};

} // namespace eigenscope::form
