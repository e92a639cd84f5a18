#pragma once

#include "core/base/progress.hpp"
#include "core/results/display/page_setup.hpp"
#include "core/results/report/interactive_map.hpp"
#include "core/results/runs/source.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::results {

/// The drawing functions that need Qt, which the caller supplies.
struct Painter {
    /// Returns the content of the figure's file in one of `figure_formats`.
    std::function<std::string(const Figure&, const PageSetup&, std::string_view format)> encode;
    /// Returns a warning about characters that no font has, or an empty string.
    std::function<std::string(const Figure&, const PageSetup&)> glyph_warning;
};

/// Writes every table and figure of the named study, or of all studies if the name is empty. With several studies, each
/// gets a folder. Items that cannot be read or drawn are skipped, and listed in an InputError at the end.
/// `provide` is asked for the vectors that a saved figure lacks.
void write_report_files(const store::Workspace& workspace, const std::filesystem::path& out, const std::string& study,
                        const Painter& painter, const store::LayerProvider& provide, Texts texts,
                        const Progress& progress);

/// Writes only the report's index.html, for the selected study.
void write_report_page(const Source& source, const std::filesystem::path& file, const Painter& painter,
                       const store::LayerProvider& provide, Texts texts, const Progress& progress);

} // namespace eigenscope::results
