#pragma once

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/matrix.hpp"
#include "core/spec/parameter.hpp"
#include "core/spec/pooling.hpp"
#include "core/store/events.hpp"
#include "core/store/rows.hpp"

// The messages that a training program sends; see docs/reference/python.md.
namespace eigenscope::record {

/// One split's rows, in the program's order.
struct HandedRows {
    std::vector<store::Row> rows;
    /// For each row, its token ids. Empty if the program has the texts themselves.
    std::vector<std::vector<std::int32_t>> tokens;
};

struct Start {
    std::string method;
    std::string model;
    /// The folder that the weights were loaded from, and the hub's commit if that folder is in the hub's cache.
    std::string checkpoint;
    std::string revision;
    /// A digest of the weights that differ from the checkpoint's. Empty if none differ.
    std::string changed_weights;
    std::string task;
    std::int64_t seed = 0;
    int total_steps = 0;
    /// The index of the top layer, and its hidden size.
    int layers = 0;
    int width = 0;
    spec::Pooling head_pooling = spec::Pooling::cls;
    const analysis::TaskKind* kind = nullptr;
    /// The label of each output of the head. Empty if the run is not scored.
    std::vector<std::string> labels;
    std::string metric;
    std::string positive;
    std::optional<std::int64_t> probe_rows;
    std::optional<std::int64_t> snapshots;
    std::vector<int> keep_layers;
    /// Whether the program can embed texts other than its rows, which retention needs.
    bool embeds_texts = false;
    /// The retention tasks that the program names, in place of its study's.
    std::optional<std::vector<std::string>> retention;
    std::optional<std::int64_t> retention_checks;
    spec::Values parameters;
    spec::Values training;
    /// Number of updates that a resumed program has already made.
    int resume_step = 0;
    /// The program's checkpoint folder, which identifies the run that it resumes.
    std::string output_dir;
    std::int64_t trainable_parameters = 0;
    /// Whether the rows in `eval` are training rows, because the program has no others.
    bool measures_training_rows = false;
    std::map<std::string, std::string> provenance;
    HandedRows train;
    HandedRows eval;
    /// The corpus of a retrieval task.
    HandedRows documents;
};

/// Texts of a retention task that the program is asked to embed with its top layer.
struct TextRequest {
    std::string set;
    std::vector<std::string> texts;
    /// Empty, or the second text of each pair.
    std::vector<std::string> text_pairs;
    spec::Pooling pooling = spec::Pooling::mean;
    int max_length = 0;
    /// A probe is fitted only at the first and the last step.
    bool is_probed = false;
    /// The steps that still need the vectors, not counting the last step.
    std::vector<int> steps;
};

/// The reply to a Start message.
struct StartReply {
    std::string run;
    /// The probe rows' positions among the evaluation rows as the program sent them, in ascending order.
    std::vector<std::size_t> probe;
    /// For a task that is scored from vectors, the position of each probe row's second text or best answer.
    std::vector<std::size_t> seconds;
    /// The steps that still need a snapshot, not counting the last step.
    std::vector<int> snapshots;
    /// Whether the snapshot budget allows encoding every evaluation row at step 0.
    bool all_rows_at_start = false;
    std::vector<TextRequest> retention;
    /// Names of the studies that the run joins.
    std::vector<std::string> studies;
    std::vector<std::string> notes;
};

/// The matrices received since the last snapshot. Each holds either the probe rows or all evaluation rows.
struct HandedVectors {
    std::map<std::pair<int, spec::Pooling>, Matrix> states;
    Matrix logits;
    /// For a task that is scored from vectors, the embeddings of the first texts, and of the second texts or documents.
    std::map<spec::Side, Matrix> sides;
};

} // namespace eigenscope::record
