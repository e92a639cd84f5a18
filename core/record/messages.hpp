#pragma once

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/matrix.hpp"
#include "core/spec/parameter.hpp"
#include "core/spec/pooling.hpp"
#include "core/store/events.hpp"
#include "core/store/rows.hpp"

// What a training program hands over; see docs/python.md.
namespace eigenscope::record {

/// One split's rows, in the program's order.
struct HandedRows {
    std::vector<store::Row> rows;
    /// For each row, its ids. Empty where the program has the texts themselves.
    std::vector<std::vector<std::int32_t>> tokens;
};

struct Start {
    std::string method;
    std::string model;
    /// The folder that the weights were loaded from, and the hub's commit if it lies in the hub's cache.
    std::string checkpoint;
    std::string revision;
    /// A digest of the weights that are no longer the checkpoint's. Empty if all are.
    std::string changed_weights;
    std::string task;
    std::int64_t seed = 0;
    int total_steps = 0;
    /// The top layer's number and width.
    int layers = 0;
    int width = 0;
    spec::Pooling head_pooling = spec::Pooling::cls;
    const analysis::TaskKind* kind = nullptr;
    /// By output of the head. Empty where nothing is scored.
    std::vector<std::string> labels;
    std::string metric;
    std::string positive;
    std::optional<std::int64_t> probe_rows;
    std::optional<std::int64_t> snapshots;
    std::vector<int> keep_layers;
    spec::Values parameters;
    spec::Values training;
    /// The updates that a resumed program has already made.
    int resume_step = 0;
    /// Where the program keeps its checkpoints, which tells what run it resumes.
    std::string output_dir;
    std::int64_t trainable_parameters = 0;
    std::map<std::string, std::string> provenance;
    HandedRows train;
    HandedRows eval;
};

/// The answer to a Start.
struct StartReply {
    std::string run;
    /// Positions among the evaluation rows as they were handed over, ascending.
    std::vector<std::size_t> probe;
    /// The steps that are still to get a snapshot, the last aside.
    std::vector<int> snapshots;
    /// Whether step 0 can afford every evaluation row.
    bool all_rows_at_start = false;
    /// Those that the run stands in.
    std::vector<std::string> studies;
    std::vector<std::string> notes;
};

/// What has come since the last snapshot. Each matrix holds the probe rows, or all.
struct HandedVectors {
    std::map<std::pair<int, spec::Pooling>, Matrix> states;
    Matrix logits;
};

} // namespace eigenscope::record
