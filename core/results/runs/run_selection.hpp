#pragma once

#include "core/results/display/figure.hpp"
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
    /// A `condition_key`, or empty for the study's first condition. Runs that trained on different rows are never
    /// mixed.
    std::string condition;
    /// The runs that the user ticked or unticked, by id. By default each method's chosen setting is shown, or all its
    /// settings while none is chosen.
    std::map<std::string, bool> shown;
    /// The series that are hidden by default, including their future runs.
    std::set<std::string> left_out;

    bool operator==(const RunSelection&) const = default;
};

/// The seeds of one method and setting.
struct Group {
    Key key;
    std::vector<std::string> runs;
    std::string series;
};

/// Each condition's name: its task, and whatever else distinguishes it from the study's other conditions.
std::vector<std::string> condition_names(const store::StudyRecord& study);

/// A key made of every part of the condition, so that it stays the same as the study grows.
std::string condition_key(const store::Condition& condition);

/// The selected study and the index of the selected condition. Throws InputError if either is missing.
std::pair<const store::StudyRecord&, std::size_t> locate(const Contents& contents, const RunSelection& selection);

/// The groups of the selected runs, in the study's order. There are none if the study is missing.
std::vector<Group> groups_of(const Contents& contents, const RunSelection& selection);
/// The default pooling of tables: [MEAN] if every run's head reads it, and otherwise [CLS].
spec::Pooling head_pooling_of(const std::vector<const store::RunRecord*>& runs);
/// The pooling that views open on: [MEAN] if a sentence-transformers checkpoint is used with it, or if a model is only
/// compared, and otherwise the head's.
spec::Pooling shown_pooling_of(const std::vector<const store::RunRecord*>& runs);
std::vector<const store::RunRecord*> records_of(const Contents& contents, const std::vector<Group>& groups);
/// Whether the selected runs are models that were compared with a base, and none was trained here.
bool is_comparison(const Contents& contents, const RunSelection& selection);

/// One run of each group: the first that has a snapshot, if any has.
std::vector<std::string> leading_runs(const Contents& contents, const RunSelection& selection);

/// A series has this colour in every view.
int series_colour(const store::StudyRecord& study, const std::string& series);
/// The name that the user gave the run, or a label such as "REPINA-I, lambda = 0.1, seed 2" without the parts that do
/// not vary.
std::string run_label(const Contents& contents, const RunSelection& selection, const std::string& id);

} // namespace eigenscope::results
