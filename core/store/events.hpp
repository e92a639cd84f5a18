#pragma once

#include "core/base/files.hpp"
#include "core/store/run_outcome.hpp"

#include <filesystem>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace eigenscope::store {

/// One update. An imported run has one for each line of its log, with only `loss` and `task_loss` certain.
struct StepEvent {
    int step = 0;
    /// The objective minimised, and its unweighted parts.
    double loss = undefined;
    double task_loss = undefined;
    double penalty = undefined;
    std::int64_t tokens = 0;
    double seconds = undefined;
    double learning_rate = undefined;
    double gradient_norm = undefined;
};

/// One split of a snapshot that is now on disk.
struct SnapshotEvent {
    int step = 0;
    std::string split;
    /// How many rows were scored: all at the first and last step, and the probe rows between them.
    std::size_t scored_rows = 0;
    /// Empty while the head is untrained.
    Scores scores;
    /// The task's mean loss on those rows.
    double loss = undefined;
    bool single_class = false;
    /// Always on the probe rows, so that it compares across steps and runs.
    PooledDiversity diversity;
};

/// The scores on the same few rows of the evaluation set, at more steps than have a snapshot.
struct EvaluationEvent {
    int step = 0;
    std::size_t scored_rows = 0;
    Scores scores;
    double loss = undefined;
};

/// The same on all held-out rows, at each step that could be kept as the best.
struct HoldoutEvent : EvaluationEvent {};

/// The [CLS] vectors of the latest training batches, dropout on. Not comparable with a snapshot's figures.
struct WindowEvent {
    int step = 0;
    Diversity cls;
};

/// The share of `rows` flipped training rows that the model predicts as their false label.
struct MemorisationEvent {
    int step = 0;
    std::size_t rows = 0;
    double share = undefined;
};

/// How large the weighted penalties' gradients are against the task's, on a few training batches.
struct GradientsEvent {
    int step = 0;
    double task_norm = undefined;
    /// By method, the penalty's norm over `task_norm`.
    std::map<std::string, double> ratios;
    /// On those batches.
    double task_loss = undefined;
};

using Event = std::variant<StepEvent, SnapshotEvent, WindowEvent, MemorisationEvent, GradientsEvent, EvaluationEvent,
                           HoldoutEvent>;

/// A run's events by kind, each in the order of steps.
struct History {
    std::vector<StepEvent> steps;
    std::vector<SnapshotEvent> snapshots;
    std::vector<WindowEvent> windows;
    std::vector<MemorisationEvent> memorisation;
    std::vector<GradientsEvent> gradients;
    std::vector<EvaluationEvent> evaluations;
    std::vector<EvaluationEvent> holdout_checks;
};

/// Follows an events.jsonl as it grows, and starts again if it was cut.
class EventReader {
public:
    explicit EventReader(std::filesystem::path path) : path_(std::move(path)) {}

    /// Reads the whole lines that are new. Returns whether the history changed. A missing file is an empty one.
    bool poll();
    const History& history() const { return history_; }

private:
    std::filesystem::path path_;
    History history_;
    std::uint64_t offset_ = 0;
    /// With its newline. If the file no longer has it before `offset_`, the file was cut.
    std::string last_line_;
};

History read_history(const std::filesystem::path& path);

/// The steps of its snapshot events, without the cost of reading the rest.
std::set<int> recorded_snapshot_steps(const std::filesystem::path& path);

/// Appends to an events.jsonl. Only for the holder of the run's lock.
class EventWriter {
public:
    /// Cuts the file back to its first `keep_bytes`.
    EventWriter(const std::filesystem::path& path, std::uint64_t keep_bytes);

    void append(const Event& event);
    /// Makes what was appended durable, and returns its length for a checkpoint to record.
    std::uint64_t sync();

private:
    FileHandle file_;
    std::uint64_t bytes_;
};

} // namespace eigenscope::store
