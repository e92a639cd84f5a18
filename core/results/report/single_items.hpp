#pragma once

#include "core/results/report/interactive_map.hpp"
#include "core/results/report/report.hpp"

// Single tables, figures and snapshots of a workspace, as JSON for other programs. `provide` is asked for any
// vectors that must be computed from weights.
namespace eigenscope::results {

/// The names of the selected study's tables and figures. Throws InputError if no study is selected among several.
std::string item_names_json(Source source, const Progress& progress);

/// The named table as HTML, Markdown, LaTeX and CSV.
std::string table_json(Source source, const std::string& name, const Progress& progress);

/// The named figure as SVG, with its plotted numbers as CSV. `task` is a condition's name as the window shows it.
std::string figure_json(Source source, const std::string& name, const std::string& task, const Painter& painter,
                        const store::LayerProvider& provide, const Progress& progress);

/// A web page with the interactive map of that task.
std::string map_page(Source source, const std::string& task, Texts texts, const Progress& progress);

/// A line of JSON that describes a snapshot's rows, followed by their vectors as float32.
std::string vectors_message(const Source& source, VectorAddress address, const store::LayerProvider& provide,
                            const Progress& progress);

} // namespace eigenscope::results
