#pragma once

#include "core/results/query/quantities.hpp"
#include "core/results/runs/source.hpp"

#include <set>

// Queries for runs' values, grouped for averaging. They read files and compute, so call them on a worker thread.
namespace eigenscope::results {

/// The spectra that a query can ask for besides the quantities. Each is a list of eigenvalues by rank, at one step.
inline constexpr std::string_view gram_spectrum = "eigenvalues";
inline constexpr std::string_view centred_spectrum = "centred_eigenvalues";
inline constexpr std::string_view batches_spectrum = "batches_eigenvalues";

struct Query {
    std::string quantity;
    spec::SplitName split = spec::eval_split;
    spec::Pooling pooling = spec::Pooling::cls;
    int layer = top_layer;
    /// Limits a measure or a spectrum to the last snapshot up to this step. Without it, every step is returned.
    std::optional<int> step;
    /// Uses the probe rows that the run recorded, to match other values that are available only on those rows.
    bool own_rows = false;
    /// Leaves out values that exist only because their step was kept as the best, so that all seeds have the same
    /// steps.
    bool as_scheduled = false;
    /// Asks for a value of this evaluation. `split` is then the evaluation's set, and `step` is 0 or `last_step`.
    /// `retention_query` makes the query for a quantity of retention.
    std::string evaluation;
    std::string variant;
};

/// One run's values, in ascending order of x.
struct Values : std::vector<Value> {
    /// For a query at one step, the step that was found.
    int step = -1;
    /// Whether `step` is the run's best step. Values at best steps are averaged together even if the steps differ.
    bool at_best_step = false;
    /// The number of the run's own probe rows if these values are not available on the study's, and otherwise 0.
    std::size_t other_rows = 0;
};

/// A run's values. They are on the study's probe rows if all of them were recorded on those or can be recomputed.
Values values_of(SnapshotCache& cache, const Member& member, const Query& query, const Progress& progress = {});

/// The part of `values_of` that answers a query for an evaluation, for which no file is read. A run has no values on a
/// split whose rows are not the study's.
Values evaluated_values(const Member& member, const Query& query);
/// The query that asks for that value.
Query query_for(const store::ValueKey& key);
/// That value in the unit that it is shown in. It is NaN if the run has none on the study's rows.
double shown_value(const Member& member, const store::ValueKey& key);
/// The variants in which the run has values of an evaluation.
std::set<std::string> variants_of(const Member& member, std::string_view evaluation);

/// Returns the address on the study's probe rows if their vectors were kept, and otherwise `address` unchanged.
VectorAddress on_study_rows(SnapshotCache& cache, const Member& member, const VectorAddress& address);

/// Runs of one group whose values may be averaged: they are of the same steps and the same rows.
struct Cohort {
    /// The group's key, with a label that also says what sets the cohort apart.
    Key key;
    std::vector<std::string> runs;
    /// The values of each run in `runs`.
    std::vector<Values> values;
};

struct QueryResult {
    std::vector<Cohort> cohorts;
    /// The reason why some runs are not averaged with their group, or an empty string.
    std::string why_apart;
};

/// Runs without a value are left out. In a query at one step, so are seeds that lag behind the rest of their group.
QueryResult ask(const Source& source, const std::vector<Group>& groups, const Query& query,
                const Progress& progress = {});

/// At each x, the mean and sample standard deviation of the runs that have a value there.
Series mean_series(const Cohort& cohort);

} // namespace eigenscope::results
