// The part of Recording that scores the retention tasks from the program's vectors.

#include "core/evaluation/retention.hpp"
#include "core/record/recording.hpp"
#include "core/store/evaluated_rows.hpp"

#include <ranges>

namespace eigenscope::record {

bool Recording::has_pretrained_retention() const {
    return !evaluation::stored_retention(run(), store::general_set, 0).empty();
}

void Recording::keep_pretrained_retention(const store::RunFolder& source) {
    for (const std::string name : {"retention", "transfer"}) {
        const store::ValueKey key{.evaluation = name, .step = 0};
        if (const auto file = store::evaluated_rows_path(source, key);
            source.path() != folder_.path() && std::filesystem::exists(file)) {
            write_file(store::evaluated_rows_path(folder_, key), read_file(file));
        }
    }
}

void Recording::add_embeddings(std::size_t request, Matrix vectors) {
    if (std::ssize(vectors.values) > 0 && std::cmp_not_equal(vectors.columns, run().configuration.model.hidden_size)) {
        throw InputError("the embeddings have {} columns, but 'width' is {}", vectors.columns,
                         run().configuration.model.hidden_size);
    }
    embeddings_.add(request, std::move(vectors));
}

void Recording::add_retention_events(const store::RunRecord& record, int evaluated_step, int step) {
    for (const std::string& set : std::views::keys(record.configuration.task.retention)) {
        events_->append(store::RetentionEvent{step, set, evaluation::stored_retention(record, set, evaluated_step)});
    }
}

void Recording::add_retention(int step) {
    if (step != step_) {
        throw InputError("retention cannot be scored at step {}, as the run is at step {}", step, step_);
    }
    if (step == 0) {
        if (!embeddings_.is_complete()) {
            throw InputError("step 0 needs the embeddings of every request");
        }
        store::RunRecord& record = opened_.record;
        evaluation::evaluate(record, {workspace_, record, 0, pretrained_, nullptr, {}, &embeddings_});
        add_retention_events(record, 0, 0);
        folder_.write(record);
        began_ = {};
    } else if (!has_pretrained_retention()) {
        throw InputError("the retention of step {} needs that of step 0 before it", step);
    } else {
        for (const std::string& set : embeddings_.handed_sets()) {
            events_->append(
                store::RetentionEvent{step, set, evaluation::score_retention(workspace_, run(), set, embeddings_, {})});
        }
    }
    embeddings_.clear();
    last_message_ = {};
}

void Recording::evaluate_last_step(store::RunRecord& record, const store::Snapshot& last) {
    const bool has_retention = has_pretrained_retention() && embeddings_.is_complete() && !reply_.retention.empty();
    evaluation::evaluate(
        record, {workspace_, record, store::last_step, last, nullptr, {}, has_retention ? &embeddings_ : nullptr});
    if (has_retention) {
        add_retention_events(record, store::last_step, record.total_steps);
    } else if (!record.configuration.task.retention.empty()) {
        record.notes.emplace_back("Its retention was not measured, as the program did not embed the texts.");
        if (!has_pretrained_retention()) {
            record.configuration.task.retention.clear();
            record.configuration.task.probes.clear();
        }
    }
}

} // namespace eigenscope::record
