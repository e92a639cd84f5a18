#pragma once

// What a study shows, in sentences. docs/findings.md gives the rules.

#include "core/results/figures/figure_spec.hpp"
#include "core/results/runs/source.hpp"

#include <optional>

namespace eigenscope::results {

/// Where the window shows a finding.
struct View {
    /// A tab's title.
    std::string page;
    /// On the pages of tables, the table's name.
    std::string table;
    RunSelection selection;
    /// To be chosen in the list.
    std::vector<std::string> runs;
    /// The split, pooling and step, and on the Layers page the two runs and the layer.
    PanelSpec panel;
};

struct Finding {
    /// The most important first.
    enum class Rank {
        unsound,
        failure,
        score_differs,
        harm,
        imbalance,
        score_unclear,
        representation_differs,
        collapse,
        caution,
        detail
    };
    /// A method less the baseline. Scores are fractions.
    struct Difference {
        std::string baseline;
        std::string quantity;
        std::string split;
        double estimate;
        double low;
        double high;
        double p_value;
        std::string verdict;
    };
    struct Collapse {
        std::string pooling;
        std::vector<int> layers;
        /// The first snapshot that shows it.
        int step;
        /// The share of its RankMe that the worst layer lost.
        double loss;
        /// "useful", "harmful" or "unknown".
        std::string harm;
    };

    Rank rank;
    std::string text;
    std::string study;
    std::string task;
    /// As in `eigenscope values`, and as in tables. Both are empty where it is of no one method.
    std::string method;
    std::string series;
    std::optional<Difference> difference;
    std::optional<Collapse> collapse;
    /// For a warning, one word for what it is about.
    std::string about;
    /// With a challenge set: "representation", "classifier" or "both".
    std::string fault;
    /// How many further seeds its text asks for.
    std::size_t more_seeds = 0;
    View view;

    std::string kind() const { return difference ? "difference" : collapse ? "collapse" : "warning"; }
};

inline constexpr std::string_view no_findings =
    "Nothing to report: no method to compare with the baseline, no loss of rank, and no warning.";

enum class Differences { main, all };

/// Of the selected study, the most important first. For worker threads.
std::vector<Finding> findings_of(const Source& source, Differences wanted, const Progress& progress);

std::string findings_json(const std::vector<Finding>& findings);

} // namespace eigenscope::results
