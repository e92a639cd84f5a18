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
    /// NaN where there is no value.
    std::vector<double> y;
    /// The standard deviation about each y, or empty.
    std::vector<double> spread;
};

/// The numbers of a figure that summarises a study. Series labels are the study's, so that colours stay the same.
struct Plot {
    /// A file name without extension.
    std::string name;
    std::string title;
    /// Printed on the figure, where its axes do not tell it from others of its kind.
    std::string subject;
    std::string x_label;
    std::string y_label;
    /// If there are any, the plot is of grouped bars, and x holds indices into them. Otherwise it is of lines.
    std::vector<std::string> categories;
    std::vector<PlotSeries> series;
    Topic topic = Topic::comparison;
};

struct Results {
    /// The comparison of methods comes first.
    std::vector<Table> tables;
    std::vector<Plot> plots;
    /// Runs that are damaged, and files that could not be read. Their runs are left out of whatever needs those files.
    std::vector<std::string> problems;
};

/// Every table and plot that the selected study's finished runs support. Reads files, so it is not for the GUI thread.
Results results_of(const Source& source, const Progress& progress = {});

/// The tables that open every run's last snapshot, and so take longer: differences from the baseline, and scores by
/// class.
Results detailed_results_of(const Source& source, const Progress& progress);

/// Only the comparison of methods; empty until a run has finished.
std::optional<Table> comparison_of(const Source& source);

} // namespace eigenscope::results
