#pragma once

#include "core/results/query/quantities.hpp"
#include "core/results/runs/source.hpp"

// Which values, of which runs, grouped how. All of it reads files and computes, so it is for worker threads.
namespace eigenscope::results {

/// What a query can ask for besides the quantities. Each is a list by rank, at one step.
inline constexpr std::string_view gram_spectrum = "eigenvalues";
inline constexpr std::string_view centred_spectrum = "centred_eigenvalues";
inline constexpr std::string_view batches_spectrum = "batches_eigenvalues";

struct Query {
    std::string quantity;
    spec::SplitName split = spec::eval_split;
    spec::Pooling pooling = spec::Pooling::cls;
    int layer = top_layer;
    /// For a measure or a spectrum: only the last snapshot up to this step. Without it, every step.
    std::optional<int> step;
    /// Keeps to the probe rows that the run recorded, to go with other values that have to.
    bool own_rows = false;
    /// For curves: leaves out what was measured only because its step was kept, so that seeds have the same steps.
    bool as_scheduled = false;
};

/// One run's answer, in ascending order of x.
struct Values : std::vector<Value> {
    /// For a query at one step, the step that was found.
    int step = -1;
    /// Whether that is the run's best step, which stands with other runs' best steps wherever they lie.
    bool at_best_step = false;
    /// The run's own probe rows, where these values cannot be had on the study's. Otherwise 0.
    std::size_t other_rows = 0;
};

/// On the study's probe rows if all of them can be had so, from what was recorded or by working them out again.
Values values_of(SnapshotCache& cache, const Member& member, const Query& query, const Progress& progress = {});

/// The place on the study's probe rows if the vectors for that were kept, and otherwise on the run's own.
VectorAddress on_study_rows(SnapshotCache& cache, const Member& member, const VectorAddress& address);

/// Runs of one group whose values may be averaged: they are of the same steps and the same rows.
struct Cohort {
    /// The group's, with what sets the cohort apart.
    Key key;
    std::vector<std::string> runs;
    /// One for each run.
    std::vector<Values> values;
};

struct QueryResult {
    std::vector<Cohort> cohorts;
    /// Why some runs stand apart from their group; empty if none does.
    std::string why_apart;
};

/// Runs without a value are left out. At one step, so are seeds that have not come as far as their group's others.
QueryResult ask(const Source& source, const std::vector<Group>& groups, const Query& query,
                const Progress& progress = {});

/// At each x, the mean and sample standard deviation of the runs that have a value there.
Series mean_series(const Cohort& cohort);

} // namespace eigenscope::results
