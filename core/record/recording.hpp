#pragma once

#include "core/base/stopwatch.hpp"
#include "core/record/handed_embeddings.hpp"
#include "core/record/opening.hpp"
#include "core/snapshot/encoded_split.hpp"
#include "core/store/heartbeat.hpp"

namespace eigenscope::record {

/// Writes one run of another program, and holds its lock. Its methods throw InputError for input that does not fit the
/// run.
class Recording {
public:
    Recording(store::Workspace workspace, const Start& start);

    const StartReply& reply() const { return reply_; }
    const store::RunRecord& run() const { return opened_.record; }

    void add_step(store::StepEvent event);
    /// Throws unless `rows` is the number of probe rows or of all of that side's texts.
    void check_row_count(std::size_t rows, spec::Side side) const;
    void add_snapshot(int step, const HandedVectors& vectors);
    const HandedEmbeddings& embeddings() const { return embeddings_; }
    /// Keeps the vectors of one of the reply's requests, for the next call of `add_retention` or `finish`.
    void add_embeddings(std::size_t request, Matrix vectors);
    void add_retention(int step);
    /// `step` is the step of the model that the program kept, which need not be the last one trained. `chosen_on` names
    /// the rows on which the program chose it: "eval", "other", or an empty string.
    void finish(int step, const HandedVectors& vectors, const std::string& chosen_on);
    /// Never throws. If the status cannot be written, the run reads as interrupted.
    void try_to_end(store::Status status, const std::string& error = {});

private:
    const store::Split& split() const { return run().configuration.task.splits.at(spec::eval_split); }
    std::filesystem::path pretrained_path(const std::string& id) const;
    /// Replaces this run's events and snapshots with those of `source`, up to the given update and snapshot steps.
    void keep_up_to(const store::RunFolder& source, int last_update, int last_snapshot);
    void check_vectors(int step, const HandedVectors& vectors, std::size_t rows) const;
    Matrix rows_of(const Matrix& handed, const std::vector<std::size_t>& positions) const;
    void add_pairs(store::SplitSnapshot& encoded, int step, const HandedVectors& vectors, bool all_rows) const;
    store::Snapshot write_snapshot(int step, const HandedVectors& vectors, bool is_last);
    bool has_pretrained_retention() const;
    /// Copies each row's results at step 0 from the run that this one continues.
    void keep_pretrained_retention(const store::RunFolder& source);
    void add_retention_events(const store::RunRecord& record, int evaluated_step, int step);
    void evaluate_last_step(store::RunRecord& record, const store::Snapshot& last);

    store::Workspace workspace_;
    OpenedRun opened_;
    store::RunFolder folder_;
    HandedEmbeddings embeddings_;
    StartReply reply_;
    snapshot::LabelledRows rows_;
    /// The snapshot of step 0, with every layer's vectors for CKA.
    store::Snapshot pretrained_;
    std::optional<store::EventWriter> events_;
    std::optional<store::Heartbeat> heartbeat_;
    int first_step_;
    int step_;
    /// The step of the latest snapshot. Negative until step 0 has one.
    int snapshot_step_ = -1;
    Stopwatch began_;
    Stopwatch last_message_;
};

} // namespace eigenscope::record
