#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::widgets {

/// As `write_report`, inside a QApplication. A figure that cannot be drawn does not hold up the others: its error is
/// thrown at the end.
void write_report_files(const store::Workspace& workspace, const std::filesystem::path& out, const std::string& study,
                        const Progress& progress);

} // namespace eigenscope::widgets
