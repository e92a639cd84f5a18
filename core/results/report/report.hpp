#pragma once

#include "core/base/progress.hpp"
#include "core/results/figures/page_setup.hpp"
#include "core/results/runs/source.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::results {

/// What only the toolkit can do.
struct Painter {
    /// A file's content, in one of `figure_formats`.
    std::function<std::string(const Figure&, const PageSetup&, std::string_view format)> encode;
    /// Which characters no font has; empty if none.
    std::function<std::string(const Figure&, const PageSetup&)> glyph_warning;
};

/// Writes every table and figure of the named study, or of all for an empty name, each of several into a folder of its
/// own. What cannot be read or drawn does not hold up the rest: it is thrown as an InputError at the end.
void write_report_files(const store::Workspace& workspace, const std::filesystem::path& out, const std::string& study,
                        const Painter& painter, const Progress& progress);

/// Only the page that a report has as index.html, of the selected study.
void write_report_page(const Source& source, const std::filesystem::path& file, const Painter& painter,
                       const Progress& progress);

} // namespace eigenscope::results
