#include "core/record/recording.hpp"

#include "core/base/log.hpp"
#include "core/base/strings.hpp"
#include "core/record/snapshot_budget.hpp"
#include "core/snapshot/outcome.hpp"
#include "core/snapshot/pairs.hpp"
#include "core/snapshot/writer.hpp"
#include "core/spec/storage.hpp"
#include "core/store/cached.hpp"
#include "core/store/scoring.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::record {
namespace {

void require_finite(const Matrix& matrix, int step) {
    if (!std::ranges::all_of(matrix.values, [](float value) { return std::isfinite(value); })) {
        throw InputError("the model gives NaN or infinity at step {}, as after training that diverged", step);
    }
}

} // namespace

Recording::Recording(store::Workspace workspace, const Start& start)
    : workspace_(std::move(workspace)), opened_(open_run(workspace_, start)), folder_(workspace_.run(run().id)),
      embeddings_(workspace_, run().configuration.task, opened_.probe_pooling, opened_.probe_length),
      first_step_(start.resume_step), step_(start.resume_step) {
    store::RunRecord& record = opened_.record;
    rows_.rows = workspace_.read_rows(split().rows);
    rows_.labels = store::labels_of(store::kind_of(record.configuration.task), rows_.rows, split().label_names);
    remove_partial_files(folder_.path());
    remove_partial_files(folder_.snapshot_path(0).parent_path());
    keep_up_to(opened_.resumed.empty() ? folder_ : workspace_.run(opened_.resumed), step_, step_ > 0 ? step_ : -1);
    const auto read_pretrained = [&] {
        pretrained_[spec::eval_split] =
            store::read_snapshot(pretrained_path(opened_.resumed), "rows", store::SnapshotParts::all);
    };
    if (step_ > 0 && !store::read_cached(pretrained_path(opened_.resumed), read_pretrained)) {
        record.notes.push_back(
            fmt::format("It has no CKA after step {}, as the cache no longer had every layer of step 0.", step_));
    }

    if (step_ > 0) {
        keep_pretrained_retention(workspace_.run(opened_.resumed));
    }

    const bool measures_retention = start.embeds_texts && (step_ == 0 || has_pretrained_retention());
    SnapshotPlan plan = plan_snapshots(start, split().probe_rows,
                                       measures_retention ? embeddings_.requests() : std::vector<TextRequest>());
    for (TextRequest& request : plan.retention) {
        std::erase_if(request.steps, [&](int step) { return step_ > 0 && step < step_; });
    }
    reply_ = {.run = record.id,
              .all_rows_at_start = plan.all_rows_at_start,
              .retention = std::move(plan.retention),
              .studies = opened_.studies,
              .notes = opened_.notes};
    std::ranges::copy_if(plan.steps, std::back_inserter(reply_.snapshots),
                         [&](int step) { return step > snapshot_step_ && step >= step_; });
    for (const auto position : spec::probe_positions(split().rows.count, split().probe_rows)) {
        reply_.probe.push_back(opened_.handed_position[position]);
    }
    std::ranges::sort(reply_.probe);
    if (record.configuration.task.embedding) {
        // The pre-trained model is the baseline, so it is always scored.
        reply_.all_rows_at_start = true;
        reply_.seconds = snapshot::second_positions(split(), rows_, reply_.probe);
    }

    record.status = store::Status::running;
    record.step = step_;
    record.provenance["eigenscope"] = EIGENSCOPE_VERSION;
    record.provenance["host"] = store::host_name();
    heartbeat_.emplace(folder_, step_, std::stop_token());
    folder_.write(record);
}

std::filesystem::path Recording::pretrained_path(const std::string& id) const {
    return workspace_.cache_folder() / "recording" / (id + ".h5");
}

void Recording::keep_up_to(const store::RunFolder& source, int last_update, int last_snapshot) {
    const store::History history = store::read_history(source.events_path());
    std::multimap<int, store::Event> kept;
    for (const store::StepEvent& event : history.steps) {
        if (event.step <= last_update) {
            kept.emplace(event.step, event);
        }
    }
    for (const store::RetentionEvent& event : history.retention) {
        if (event.step <= last_update) {
            kept.emplace(event.step, event);
        }
    }
    std::set<int> snapshots;
    for (const store::SnapshotEvent& event : history.snapshots) {
        if (event.step <= last_snapshot) {
            kept.emplace(event.step, event);
            snapshots.insert(event.step);
        }
    }
    for (const int step : source.path() == folder_.path() ? std::set<int>() : snapshots) {
        write_file(folder_.snapshot_path(step), read_file(source.snapshot_path(step)));
    }
    std::uint64_t bytes = 0;
    replace_file(folder_.events_path(), [&](const std::filesystem::path& partial) {
        store::EventWriter writer(partial, 0);
        std::ranges::for_each(kept, [&](const auto& entry) { writer.append(entry.second); });
        bytes = writer.sync();
    });
    for (const int step : folder_.snapshot_steps()) {
        if (!snapshots.contains(step)) {
            std::filesystem::remove(folder_.snapshot_path(step));
        }
    }
    snapshot_step_ = snapshots.empty() ? -1 : *snapshots.rbegin();
    events_.emplace(folder_.events_path(), bytes);
}

void Recording::add_step(store::StepEvent event) {
    if (event.step <= step_) {
        throw InputError("step {} comes after step {}; a program that goes back starts again, with 'resume_step'",
                         event.step, step_);
    }
    if (std::isnan(event.seconds)) {
        event.seconds = last_message_.seconds();
    }
    last_message_ = {};
    events_->append(event);
    step_ = event.step;
    heartbeat_->set_step(step_, began_.seconds() / (step_ - first_step_) * std::max(0, run().total_steps - step_));
    heartbeat_->progress().on_advance("Training", 0, 0);
}

void Recording::check_row_count(std::size_t rows, spec::Side side) const {
    if (const auto documents = split().documents.count; side == spec::Side::second && documents > 0) {
        if (rows != split().probe_rows && rows != documents) {
            throw InputError("a matrix has the answers of the {} probe rows or all {} documents, not {}",
                             split().probe_rows, documents, rows);
        }
    } else if (rows != split().probe_rows && rows != split().rows.count) {
        throw InputError("a matrix has the {} probe rows or all {} evaluation rows, not {}", split().probe_rows,
                         split().rows.count, rows);
    }
}

void Recording::check_vectors(int step, const HandedVectors& vectors, std::size_t rows) const {
    const store::ModelRef& model = run().configuration.model;
    const std::size_t width = model.hidden_size;
    for (int layer = 0; layer <= model.layers; ++layer) {
        for (const spec::Pooling pooling : spec::poolings) {
            const auto what = fmt::format("the {} vectors of layer {}", spec::pooling_name(pooling), layer);
            if (!vectors.states.contains({layer, pooling})) {
                throw InputError("step {} lacks {}", step, what);
            }
            const Matrix& matrix = vectors.states.at({layer, pooling});
            // A snapshot needs the same number of eigenvalues for every layer.
            const bool fits = layer == model.layers
                                  ? matrix.columns == width && matrix.rows >= rows
                                  : std::min(matrix.columns, split().probe_rows) == std::min(width, split().probe_rows);
            if (!fits) {
                throw InputError("at step {}, {} are {} × {}, where {} × {} are needed", step, what, matrix.rows,
                                 matrix.columns, layer == model.layers ? rows : matrix.rows, width);
            }
            require_finite(matrix, step);
        }
    }
    const std::size_t outputs = run().configuration.task.head_outputs();
    if (step > 0 && (vectors.logits.columns != outputs || (outputs > 0 && vectors.logits.rows < rows))) {
        throw InputError("at step {}, the logits are {} × {}, but 'labels' requires {} × {}", step, vectors.logits.rows,
                         vectors.logits.columns, rows, outputs);
    }
    require_finite(vectors.logits, step);
}

Matrix Recording::rows_of(const Matrix& handed, const std::vector<std::size_t>& positions) const {
    Matrix picked(handed.empty() ? 0 : positions.size(), handed.columns);
    for (std::size_t row = 0; row < picked.rows; ++row) {
        std::size_t source = opened_.handed_position[positions[row]];
        if (handed.rows < split().rows.count) {
            source = std::ranges::lower_bound(reply_.probe, source) - reply_.probe.begin();
        }
        std::ranges::copy(handed.row(source), picked.row(row).begin());
    }
    return picked;
}

store::Snapshot Recording::write_snapshot(int step, const HandedVectors& vectors, bool is_last) {
    const store::RunConfiguration& configuration = run().configuration;
    const int top = configuration.model.layers;
    if (step > 0 && snapshot_step_ < 0) {
        throw InputError("the snapshot of step {} needs that of step 0 before it", step);
    }
    // Between the first and last steps, only the probe rows are scored, as in every other run.
    const auto first = vectors.states.find({top, spec::Pooling::cls});
    const bool all_rows = is_last || (step == 0 && configuration.task.embedding) ||
                          (step == 0 && first != vectors.states.end() && first->second.rows == split().rows.count);
    check_vectors(step, vectors, all_rows ? split().rows.count : split().probe_rows);

    // The head is untrained at step 0.
    const bool scored = step > 0 && !vectors.logits.empty();
    const auto encode = [&](const std::vector<std::size_t>& positions, std::vector<int> layers, const Progress&) {
        spec::Encoding encoding{.logits = scored ? rows_of(vectors.logits, positions) : Matrix()};
        layers.push_back(top);
        for (const int layer : layers) {
            encoding.layers[layer] = {rows_of(vectors.states.at({layer, spec::Pooling::cls}), positions),
                                      rows_of(vectors.states.at({layer, spec::Pooling::mean}), positions)};
        }
        return encoding;
    };
    store::Snapshot taken;
    store::SplitSnapshot& own = taken[spec::eval_split] = snapshot::encode_split(
        encode, top, split(), rows_, all_rows ? snapshot::Coverage::all_rows : snapshot::Coverage::probe_rows, {});
    if (!scored) {
        own.set.logits = {};
    }
    if (configuration.task.embedding) {
        add_pairs(own, step, vectors, all_rows);
    }
    if (step <= snapshot_step_) {
        keep_up_to(folder_, step_, step - 1);
    }
    const store::Snapshot* reference = step == 0 ? &taken : pretrained_.empty() ? nullptr : &pretrained_;
    snapshot::Writer(folder_, configuration).write(step, taken, reference, {});
    if (step == 0) {
        pretrained_ = taken;
        store::write_snapshot(pretrained_path(run().id), 0, {{"rows", own}});
    }
    const store::SnapshotEvent event = snapshot::event_of(own, configuration.task, spec::eval_split, step);
    events_->append(event);
    heartbeat_->set_single_class(event.single_class);
    snapshot_step_ = step;
    if (step == 0) {
        opened_.record.pretrained_diversity[spec::eval_split] = event.diversity;
        folder_.write(run());
        began_ = {};
    }
    last_message_ = {};
    return taken;
}

void Recording::add_snapshot(int step, const HandedVectors& vectors) {
    if (step <= snapshot_step_) {
        throw InputError("the snapshot of step {} comes after that of step {}", step, snapshot_step_);
    }
    write_snapshot(step, vectors, false);
}

void Recording::finish(int step, const HandedVectors& vectors, const std::string& chosen_on) {
    if (!chosen_on.empty() && chosen_on != spec::eval_split && chosen_on != "other") {
        throw InputError("{}", unknown_name_message("chosen_on", chosen_on, {spec::eval_split, "other"}));
    }
    const store::Snapshot last = write_snapshot(step, vectors, true);
    store::RunRecord record = run();
    if (step < step_ || !chosen_on.empty()) {
        using enum store::RunOrigin::ChosenOn;
        record.origin.chosen_on = chosen_on.empty()      ? unknown_rows
                                  : chosen_on == "other" ? other_rows
                                                         : evaluation_rows;
    }
    if (step < step_) {
        record.notes.push_back(fmt::format(
            "It ends at step {}, whose model the script kept, and its losses go on to step {}.", step, step_));
    } else if (step < record.total_steps) {
        record.notes.push_back(fmt::format("It stopped early, at step {} of {}.", step, record.total_steps));
    }
    record.step = record.total_steps = step;
    snapshot::record_outcome(record, workspace_, last);
    evaluate_last_step(record, last);
    events_->sync();
    record.status = store::Status::finished;
    record.files = folder_.list_files();
    record.provenance["finished"] = time_now();
    folder_.write(record);
    opened_.record = std::move(record);
    std::error_code ignored;
    std::filesystem::remove(pretrained_path(run().id), ignored);
}

void Recording::try_to_end(store::Status status, const std::string& error) {
    store::RunRecord& record = opened_.record;
    if (record.status != store::Status::running) {
        return;
    }
    record.status = status;
    record.error = error;
    record.step = step_;
    try {
        folder_.write(record);
    } catch (const std::system_error& failure) {
        log_line(failure.what());
    }
}

} // namespace eigenscope::record
