#pragma once

#include "core/analysis/pair_geometry.hpp"
#include "core/base/files.hpp"
#include "core/store/run_outcome.hpp"

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace eigenscope::store {

/// One update. An imported run has one event for each line of its log, and may lack all values but `loss` and
/// `task_loss`.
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
    /// Always measured on the probe rows, so that it is comparable across steps and runs.
    PooledDiversity diversity;
    /// For a task that is scored from vectors, also on the probe rows.
    std::optional<analysis::PairGeometry> pairs;
};

/// Scores on a fixed sample of the evaluation set, taken more often than snapshots.
struct EvaluationEvent {
    int step = 0;
    std::size_t scored_rows = 0;
    Scores scores;
    double loss = undefined;
};

/// Scores on all held-out rows, at each step that could be kept as the best.
struct HoldoutEvent : EvaluationEvent {};

/// The diversity of the latest training batches' [CLS] vectors, with dropout on. It is not comparable with a
/// snapshot's.
struct WindowEvent {
    int step = 0;
    Diversity cls;
};

/// Of `rows` training rows with flipped labels, the share for which the model predicts the false label.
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
    /// The mean task loss on the same batches.
    double task_loss = undefined;
};

/// The scores of one retention task on all of its rows.
struct RetentionEvent {
    int step = 0;
    std::string set;
    Scores scores;
};

using Event = std::variant<StepEvent, SnapshotEvent, WindowEvent, MemorisationEvent, GradientsEvent, EvaluationEvent,
                           HoldoutEvent, RetentionEvent>;

/// A run's events by kind, each in the order of steps.
struct History {
    std::vector<StepEvent> steps;
    std::vector<SnapshotEvent> snapshots;
    std::vector<WindowEvent> windows;
    std::vector<MemorisationEvent> memorisation;
    std::vector<GradientsEvent> gradients;
    std::vector<EvaluationEvent> evaluations;
    std::vector<EvaluationEvent> holdout_checks;
    std::vector<RetentionEvent> retention;
};

/// Follows an events.jsonl as it grows, and starts again if the file was truncated.
class EventReader {
public:
    explicit EventReader(std::filesystem::path path) : path_(std::move(path)) {}

    /// Reads the whole lines that are new. Returns whether the history changed. A missing file counts as empty.
    bool poll();
    const History& history() const { return history_; }

private:
    std::filesystem::path path_;
    History history_;
    std::uint64_t offset_ = 0;
    /// The last line read, with its newline. If it no longer precedes `offset_`, the file was truncated.
    std::string last_line_;
};

History read_history(const std::filesystem::path& path);

/// Returns the steps of the file's snapshot events, without the cost of parsing the other events.
std::set<int> recorded_snapshot_steps(const std::filesystem::path& path);

/// Appends to an events.jsonl. Only the holder of the run's lock may use it.
class EventWriter {
public:
    /// Truncates the file to its first `keep_bytes` bytes.
    EventWriter(const std::filesystem::path& path, std::uint64_t keep_bytes);

    void append(const Event& event);
    /// Makes what was appended durable, and returns the file's length for a checkpoint to record.
    std::uint64_t sync();

private:
    FileHandle file_;
    std::uint64_t bytes_;
};

} // namespace eigenscope::store
