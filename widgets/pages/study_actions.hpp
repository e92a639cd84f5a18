#pragma once

// Actions on the current study that several pages share. Each cancels any work that `background` is doing.

#include "core/results/report/interactive_map.hpp"
#include "core/study/file/study_file.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"

class QWidget;

namespace eigenscope::widgets {

/// Runs the study again with this change. Only the missing runs are trained.
void launch_edited(ViewState& state, BackgroundWork& background, std::function<void(study::StudyFile&)> edit);

/// Asks for a file, and writes the report's page there.
void export_report(ViewState& state, BackgroundWork& background, QWidget* parent,
                   results::Texts texts = results::Texts::left_out);

/// Asks for a file, and writes what `eigenscope values` prints there.
void export_values(ViewState& state, BackgroundWork& background, QWidget* parent);

} // namespace eigenscope::widgets
