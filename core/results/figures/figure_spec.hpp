#pragma once

#include "core/results/figures/page_setup.hpp"
#include "core/results/query/query.hpp"

#include <filesystem>
#include <optional>

namespace eigenscope::results {

/// How to draw one panel from whatever runs there are. docs/window.md lists the values.
struct PanelSpec {
    /// "curve", "spectrum", "layers", "map" or "summary".
    std::string kind = "curve";
    /// A curve's quantity, a heat map's measure, a spectrum's vectors, a map's method or a summary's name.
    std::string quantity;
    /// For a map or a heat map; for a spectrum, in place of all groups.
    std::string run;
    /// The run whose heat map is subtracted.
    std::string minus;
    int step = last_step;
    int layer = top_layer;
    /// In the window, empty ones follow the window's choice.
    std::string split;
    std::string pooling;
    /// The weight of the past in the moving average of per-step curves, from 0 to below 1.
    double smoothing = 0;
    bool log = false;

    /// Of a spectrum: "raw", "per_row" or "share". Of a heat map: "raw" or "change".
    std::string scaling = "raw";
    /// A heat map of the mean over the seeds of its run's method.
    bool all_seeds = false;
    bool centred = false;
    bool bars = false;
    /// 0 for all.
    int eigenvalues = 20;

    std::string colour_by = "label";
    bool all_rows = false;
    double perplexity = 30;
    int seed = 0;

    /// Each replaces what the panel would have by itself.
    std::optional<std::string> title;
    std::optional<std::string> x_label;
    std::optional<std::string> y_label;
    std::optional<double> x_minimum;
    std::optional<double> x_maximum;
    std::optional<double> y_minimum;
    std::optional<double> y_maximum;

    /// With its split, pooling and layer, over all steps.
    Query query(std::string_view name) const;
    /// Of a run's snapshot, on the rows that it recorded.
    VectorAddress address(const std::string& id, int snapshot) const;
    /// Of its own run and step, on the study's probe rows where that can be. For worker threads.
    VectorAddress address(const Source& source) const;
    bool operator==(const PanelSpec&) const = default;
};

struct FigureSpec {
    std::string name;
    RunSelection selection;
    std::vector<PanelSpec> panels;
    int columns = 1;
    /// New labels for entries of the legend.
    std::map<std::string, std::string> labels;
    PageSetup page;
    /// Every series that there was when the figure was saved, with the run whose panes stand for it, or an empty id. If
    /// this is given, the panes follow the study; see `with_later_runs`.
    std::optional<std::map<std::string, std::string>> methods;

    bool operator==(const FigureSpec&) const = default;
};

std::string figure_text(const FigureSpec& spec);
/// `origin` is named in errors.
FigureSpec parse_figure(const std::string& text, const std::filesystem::path& origin);

/// Replaces the workspace's recipe of that name.
void save_figure(const store::Workspace& workspace, const FigureSpec& spec);
/// Sorted.
std::vector<std::filesystem::path> figure_files(const store::Workspace& workspace);
/// Throws InputError for a damaged file or an unknown key.
FigureSpec read_figure(const std::filesystem::path& path);

} // namespace eigenscope::results
