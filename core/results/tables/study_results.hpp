#pragma once

#include "core/results/query/query.hpp"
#include "core/results/tables/table.hpp"

#include <optional>
#include <string>
#include <vector>

namespace eigenscope::results {

struct PlotSeries {
    std::string label;
    std::vector<double> x;
    /// y is NaN where there is no value.
    std::vector<double> y;
    /// The standard deviation about each y, or empty.
    std::vector<double> spread;
};

/// The numbers of a figure that summarises a study. Series labels are the study's, so that colours stay the same.
struct Plot {
    /// A file name without extension.
    std::string name;
    std::string title;
    /// A title that is printed on the figure if its axes do not distinguish it from similar figures.
    std::string subject;
    std::string x_label;
    std::string y_label;
    /// With categories, the plot has grouped bars and x holds indices into the categories. Without them, it has lines.
    std::vector<std::string> categories;
    std::vector<PlotSeries> series;
    Topic topic = Topic::comparison;
};

struct Results {
    /// The comparison of methods comes first.
    std::vector<Table> tables;
    std::vector<Plot> plots;
    /// Messages about damaged runs and unreadable files. Such runs are left out of whatever needs those files.
    std::vector<std::string> problems;
};

/// Every table and plot that the selected study's finished runs support. Reads files, so it is not for the GUI thread.
Results results_of(const Source& source, const Progress& progress = {});

/// The tables that open every run's last snapshot, and so take longer: differences from the baseline, and scores by
/// class.
Results detailed_results_of(const Source& source, const Progress& progress);

/// Only the table that compares the methods. Returns nothing until a run has finished.
std::optional<Table> comparison_of(const Source& source);

} // namespace eigenscope::results
