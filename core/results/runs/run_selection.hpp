#pragma once

#include "core/results/figures/figure.hpp"
#include "core/results/runs/contents.hpp"
#include "core/spec/pooling.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace eigenscope::results {

/// Which runs to show. It is a rule rather than a list, so that a saved figure takes in runs that come later.
struct RunSelection {
    std::string study;
    /// A `condition_key`; empty for the study's first. Runs that trained on different rows are never mixed.
    std::string condition;
    /// By run id, where the user overruled the default: the chosen setting of each method, or all while none is chosen.
    std::map<std::string, bool> shown;
    /// Series whose runs are not shown by default, those that come later included.
    std::set<std::string> left_out;

    bool operator==(const RunSelection&) const = default;
};

/// The seeds of one method and setting.
struct Group {
    Key key;
    std::vector<std::string> runs;
    std::string series;
};

/// For each condition, its task and whatever else tells it from the study's others.
std::vector<std::string> condition_names(const store::StudyRecord& study);

/// Every part of the condition, so that it stays the same as the study grows.
std::string condition_key(const store::Condition& condition);

/// The scope's study and the index of its condition. Throws InputError if either is missing.
std::pair<const store::StudyRecord&, std::size_t> locate(const Contents& contents, const RunSelection& selection);

/// In the study's order. Empty if the study is missing.
std::vector<Group> groups_of(const Contents& contents, const RunSelection& selection);
/// The vectors that tables and figures are of, unless told otherwise: [MEAN] if every run's head reads that.
spec::Pooling head_pooling_of(const std::vector<const store::RunRecord*>& runs);
spec::Pooling head_pooling_of(const Contents& contents, const std::vector<Group>& groups);
/// One run of each group: the first that has a snapshot, if any has.
std::vector<std::string> leading_runs(const Contents& contents, const RunSelection& selection);

/// A series has this colour in every view.
int series_colour(const store::StudyRecord& study, const std::string& series);
/// "REPINA-I, lambda = 0.1, seed 2", less what does not vary, or the name that the user gave.
std::string run_label(const Contents& contents, const RunSelection& selection, const std::string& id);

} // namespace eigenscope::results
