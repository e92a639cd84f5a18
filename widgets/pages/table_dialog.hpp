#pragma once

#include "core/results/recipes/table_spec.hpp"
#include "widgets/pages/view_state.hpp"

class QWidget;

namespace eigenscope::widgets {

/// The saved arrangement of one of the study's tables, or else the default arrangement.
results::TableSpec table_spec_of(ViewState& state, const results::Table& table);

/// Chooses and orders a table's columns, rows, digits and names, and saves that in the workspace.
void open_table_dialog(ViewState& state, const results::Table& table, QWidget* parent, std::function<void()> on_saved);

} // namespace eigenscope::widgets
