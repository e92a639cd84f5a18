#pragma once

// What a study shows, in sentences. docs/reference/findings.md gives the rules.

#include "core/results/recipes/figure_spec.hpp"
#include "core/results/runs/source.hpp"

#include <optional>

namespace eigenscope::results {

/// Where the window shows a finding.
struct View {
    /// The name of the page, as it is declared in widgets/pages.
    std::string page;
    /// The table to show, if the page lists tables.
    std::string table;
    RunSelection selection;
    /// The ids of the runs to select in the run list.
    std::vector<std::string> runs;
    /// The split, pooling and step, and on the Layers page the two runs and the layer.
    PanelSpec panel;
    /// On the Maps page, the examples to select.
    std::vector<std::int64_t> examples;
};

struct Finding {
    /// Findings are sorted in this order, the most important first.
    enum class Rank {
        below_pretrained,
        advice,
        unsound,
        failure,
        loss,
        score_differs,
        harm,
        imbalance,
        change,
        score_unclear,
        no_loss,
        representation_differs,
        collapse,
        group,
        caution,
        detail
    };
    /// A method's mean minus the baseline's. Scores are fractions.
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
        /// The step of the first snapshot that shows the collapse.
        int step;
        /// The share of its RankMe that the worst layer lost.
        double loss;
        /// "useful", "harmful" or "unknown".
        std::string harm;
    };
    /// A method's score on something else that the model must do. Scores are fractions.
    struct Retention {
        /// The task's name, or "general".
        std::string on;
        std::string quantity;
        double before;
        double after;
        /// The interval of `after` minus `before`.
        double low;
        double high;
        std::string verdict;
    };
    /// Where a compared model differs most from its base.
    struct Change {
        std::string pooling;
        /// The layer with the lowest CKA, and that CKA.
        int layer;
        double cka;
        /// For each layer, how far its weights moved, as a fraction. It is empty for another architecture.
        std::vector<double> weight_change;
    };
    struct Group {
        std::string change;
        std::vector<std::string> words;
        /// Positions in the source file.
        std::vector<std::int64_t> rows;
        std::int64_t example_row;
        /// That row's text, which only the window shows.
        std::string example;
    };
    /// The two parts of the text. `method` is empty if no method can be advised.
    struct Recommendation {
        std::string sentence;
        std::string grounds;
    };

    Rank rank;
    std::string text;
    std::string study;
    std::string task;
    /// The method's name in `eigenscope values`, and its name in tables. Both are empty unless the finding is about a
    /// single method.
    std::string method;
    std::string series;
    std::optional<Difference> difference;
    std::optional<Collapse> collapse;
    std::optional<Retention> retention;
    std::optional<Recommendation> recommendation;
    std::optional<Change> change;
    std::optional<Group> group;
    /// One word that names the subject of a warning.
    std::string about;
    /// The part at fault for a poor score on a challenge set: "representation", "classifier" or "both".
    std::string fault;
    /// The number of further seeds that the text recommends.
    std::size_t more_seeds = 0;
    View view;

    std::string kind() const;
};

inline constexpr std::string_view no_findings =
    "Nothing to report: there is no method to compare with the baseline, no loss of rank, and no warning.";

enum class Differences { main, all };

/// The findings of the selected study, the most important first. Call it on a worker thread.
std::vector<Finding> findings_of(const Source& source, Differences wanted, const Progress& progress);

std::string findings_json(const std::vector<Finding>& findings);
/// A line for each finding, which begins with its study if `names_studies` is set.
std::string findings_text(const std::vector<Finding>& findings, bool names_studies);

} // namespace eigenscope::results
