#pragma once

#include "core/results/display/page_setup.hpp"
#include "core/results/query/query.hpp"

#include <filesystem>
#include <optional>

namespace eigenscope::results {

/// How to draw one panel from whatever runs there are. docs/reference/reports.md lists the values.
struct PanelSpec {
    /// "curve", "spectrum", "cosines", "layers", "profile", "map" or "summary".
    std::string kind = "curve";
    /// A curve's quantity, a heat map's or a profile's measure, a spectrum's vectors, a map's projection or a summary's
    /// name.
    std::string quantity;
    /// The run that a map or a heat map shows. If a spectrum names a run, it shows that run instead of all groups.
    std::string run;
    /// The run whose heat map is subtracted.
    std::string minus;
    int step = last_step;
    /// On a heat map of changes, a layer that is given by its number sets the range of the colours.
    int layer = top_layer;
    /// In the window, an empty split or pooling follows the window's current choice.
    std::string split;
    std::string pooling;
    /// The retention task of a curve of retention. It is empty for the general set.
    std::string task;
    /// The weight of the past in the moving average of per-step curves, from 0 to below 1.
    double smoothing = 0;
    bool log = false;

    /// A spectrum takes "raw", "per_row" or "share", and a heat map takes "raw" or "change".
    std::string scaling = "raw";
    /// Whether a heat map shows the mean over all seeds of its run's method.
    bool all_seeds = false;
    bool centred = false;
    bool bars = false;
    /// The number of eigenvalues to show, or 0 for all.
    int eigenvalues = 20;

    std::string colour_by = "label";
    bool all_rows = false;
    /// Whether a map names its regions and draws its density.
    bool regions = true;
    /// The settings of a map's projection that were given. In a file, each is a key of the panel.
    spec::Values projection_settings;

    /// Each of these overrides the panel's default.
    std::optional<std::string> title;
    std::optional<std::string> x_label;
    std::optional<std::string> y_label;
    std::optional<double> x_minimum;
    std::optional<double> x_maximum;
    std::optional<double> y_minimum;
    std::optional<double> y_maximum;

    /// A query for the named quantity at this panel's split, pooling and layer, over all steps.
    Query query(std::string_view name) const;
    /// The address of this panel's vectors in a run's snapshot, on the rows that the run recorded.
    VectorAddress address(const std::string& id, int snapshot) const;
    /// The address for this panel's run and step, on the study's probe rows if possible. Call it on a worker thread.
    VectorAddress address(const Source& source) const;
    /// The distance that a map's projection goes by.
    analysis::Distance distance() const;
    /// A map's projection and its settings, as part of a cache key. Throws InputError for an unknown projection.
    std::string projection_key() const;

    bool operator==(const PanelSpec&) const = default;
};

struct FigureSpec {
    std::string name;
    RunSelection selection;
    std::vector<PanelSpec> panels;
    int columns = 1;
    /// New labels for entries of the legend, and for regions of maps.
    std::map<std::string, std::string> labels;
    PageSetup page;
    /// Each series that existed when the figure was saved, with the id of the run whose panels represent it (or an
    /// empty id). If this is set, the panels are updated as the study grows; see `with_later_runs`.
    std::optional<std::map<std::string, std::string>> methods;

    bool operator==(const FigureSpec&) const = default;
};

std::string figure_text(const FigureSpec& spec);
/// `origin` is named in errors.
FigureSpec parse_figure(const std::string& text, const std::filesystem::path& origin);

/// Replaces the workspace's recipe of that name.
void save_figure(const store::Workspace& workspace, const FigureSpec& spec);
/// The paths of the workspace's saved recipes, sorted.
std::vector<std::filesystem::path> figure_files(const store::Workspace& workspace);
/// Throws InputError for a damaged file or an unknown key.
FigureSpec read_figure(const std::filesystem::path& path);

} // namespace eigenscope::results
