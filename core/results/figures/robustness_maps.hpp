#pragma once

#include "core/results/figures/draw.hpp"

namespace eigenscope::results {

/// Separates the names of the splits that share one map. No split's name can contain it.
inline constexpr char split_joiner = '/';

/// One map of several splits' rows, with a colour for each label and a shape for each split.
Panel draw_joint_map(const Source& source, const PanelSpec& spec, const Progress& progress);
/// A map that is coloured by DirectProbe's clusters of the rows on it.
Panel draw_cluster_map(const Source& source, PanelSpec spec, const Progress& progress, const Preview& preview);

struct ChallengeOptions {
    std::string pooling = "cls";
    /// Whether each run gets a single map of all the splits.
    bool joint = false;
    bool all_rows = false;
    std::size_t most_runs = 6;
};

/// A grid of maps with a column for one finished run of each model and group, and a row for each split. Each title
/// gives the final accuracy.
FigureSpec challenge_layout(const Contents& contents, const RunSelection& selection, const ChallengeOptions& options);

/// The report's figures: a map for each split, and a joint map. There are none unless the task has a further split.
std::vector<FigureSpec> challenge_figures(const Contents& contents, const RunSelection& selection);

} // namespace eigenscope::results
