#include "core/run/training/training.hpp"

#include "core/base/log.hpp"
#include "core/base/not_finite.hpp"
#include "core/evaluation/evaluation.hpp"
#include "core/run/evaluating.hpp"
#include "core/run/models/model_source.hpp"
#include "core/run/models/starting_model.hpp"
#include "core/run/recorder.hpp"
#include "core/run/training/best_step.hpp"
#include "core/run/training/checkpoints.hpp"
#include "core/run/training/debiasing.hpp"
#include "core/run/training/shared_updates.hpp"
#include "core/run/training/training_loop.hpp"
#include "core/run/worker/workspace_targets.hpp"
#include "core/spec/methods.hpp"
#include "core/train/trainer.hpp"

#include <algorithm>

namespace eigenscope::run {

namespace fs = std::filesystem;

namespace {

void check_revision(const store::RunRecord& run) {
    const auto& method = spec::find_method(engine_method(run));
    if (method.revision != run.configuration.method_revision) {
        throw InputError("it was planned with revision {} of {}, which is now at revision {}; run the study again to "
                         "get a new run",
                         run.configuration.method_revision, method.name, method.revision);
    }
}

train::TrainingSetup setup_of(const RunContext& context, const TokenisedRows& training, train::TargetCache& cache) {
    const auto& configuration = context.configuration;
    auto setup = plain_setup(context.record, training);
    setup.method = engine_method(context.record);
    setup.parameters = configuration.parameters;
    setup.with = configuration.with;
    setup.bias_log_probabilities = context.setting("debias") == "none" ? Matrix() : read_bias_predictions(context);
    setup.cache = &cache;
    setup.kept = &context.worker_cache.on_device();
    setup.model_hash = configuration.model.hash;
    return setup;
}

/// Another study that lists the run may need weights that the run's own study would delete.
bool weights_go_unread(const RunContext& context) {
    const auto lists_run = [&](const store::StudyRecord& study) {
        return std::ranges::count(study.runs, context.record.id, &store::StudyRun::id) > 0;
    };
    try {
        return !context.configuration.needs_weights &&
               std::ranges::count_if(context.workspace.read_studies(), lists_run) <= 1;
    } catch (const InputError&) {
        return false;
    }
}

/// Takes the last snapshot and runs the evaluations, which may change the weights of `tuned`.
void finish_run(RunContext& context, Recorder& recorder, train::LoadedModel& tuned) {
    end_at_best_step(context);
    const store::Snapshot last = recorder.finish(tuned);
    if (context.configuration.task.predicts) {
        write_bias_predictions(context, tuned);
    }
    evaluate_tuned(context, recorder, tuned, last);
}

/// Records the non-finite update, and returns a message that names the batch's rows by their positions in the data
/// file.
std::string note_refusal(const NotFinite& refusal, const TokenisedRows& training, store::RunRecord& record) {
    record.non_finite_step = refusal.step;
    std::vector<std::int64_t> numbers;
    numbers.reserve(refusal.rows.size());
    for (const auto position : refusal.rows) {
        numbers.push_back(record.non_finite_rows.emplace_back(training.rows.at(position).row) + 1);
    }
    return fmt::format("the {} is not finite at update {}, on the rows {} of the training file (counted from 1)",
                       refusal.quantity, refusal.step, fmt::join(numbers, ", "));
}

/// This is written at once, since a run that is killed after its last checkpoint has no trainer when it resumes.
void record_trainer(RunContext& context, const train::Trainer& trainer) {
    context.record.penalty_weights = trainer.penalty_weights();
    context.record.trainable_parameters = trainer.total_steps() > 0 ? trainer.trainable_parameters() : 0;
    context.folder.write(context.record);
}

/// Trains from the checkpoint, if there is one, and leaves the trainer with the weights that the run keeps.
void train_to_end(RunContext& context, train::Trainer& trainer, Recorder& recorder, const TokenisedRows& training,
                  std::unique_ptr<store::CheckpointReader> checkpoint) {
    const auto& progress = context.heartbeat.progress();
    RollingWindow window;
    if (checkpoint) {
        trainer.resume(*checkpoint, checkpoint->mark().step, progress);
        window.load(*checkpoint);
        checkpoint.reset();
    } else {
        trainer.start(progress);
    }
    record_trainer(context, trainer);
    log_line(fmt::format("training from update {} of {}", trainer.step(), trainer.total_steps()));
    BestStep best(context, trainer, recorder);
    try {
        TrainingLoop(context, trainer, recorder, best, std::move(window), training).run();
    } catch (const NotFinite& refusal) {
        const auto cause = note_refusal(refusal, training, context.record);
        if (!best.has_best()) {
            throw std::runtime_error(cause + "; try a lower learning_rate or a lighter penalty");
        }
        context.record.notes.push_back(
            fmt::format("Training diverged: {}. The run keeps its best step from before that.", cause));
    }
    trainer.finish();
}

} // namespace

double train_run(RunContext& context) {
    check_revision(context.record);
    const auto& progress = context.heartbeat.progress();
    const auto training = context.record.total_steps > 0 ? context.training_rows() : TokenisedRows();
    WorkspaceTargets targets(context);
    auto trainer = std::make_unique<train::Trainer>(setup_of(context, training, targets), progress);
    // If the run is being trained again, `total_steps` may still hold its earlier best step.
    const int total_steps = context.record.total_steps = trainer->total_steps();
    context.record_model(trainer->model());

    const auto working_folder = working_checkpoint(context.folder, context.record).parent_path();
    if (!context.configuration.scratch.empty()) {
        remove_partial_files(working_folder);
    }
    auto checkpoint = latest_checkpoint(context.folder, context.record);
    const auto plain = checkpoint ? nullptr : take_plain_updates(context);
    const auto* earlier = checkpoint ? checkpoint.get() : plain.get();
    const auto mark = earlier != nullptr ? std::optional(earlier->mark()) : std::nullopt;
    context.heartbeat.set_step(mark ? mark->step : 0, store::undefined);
    Recorder recorder(context, trainer->model(), training, mark);
    evaluate_pretrained(context, recorder, trainer->model());

    const auto remove_scratch = [&] {
        if (!context.configuration.scratch.empty()) {
            fs::remove_all(working_folder);
        }
    };
    if (checkpoint && mark->step >= total_steps) {
        trainer.reset();
        remove_scratch();
        const auto tuned = load_run_model(context.workspace, context.record, *checkpoint, context.setting("device"),
                                          context.setting("precision"));
        finish_run(context, recorder, *tuned);
        return 1;
    }

    const Stopwatch stopwatch;
    if (plain) {
        trainer->finish_from(*plain, progress);
        record_trainer(context, *trainer);
    } else {
        train_to_end(context, *trainer, recorder, training, std::move(checkpoint));
    }
    const double training_seconds = stopwatch.seconds();
    const auto save_weights = [&, last_mark = recorder.mark(total_steps)] {
        store::write_checkpoint(context.folder.checkpoint_path(), last_mark,
                                [&](spec::TensorSink& file) { trainer->save_weights(file); });
        remove_scratch();
    };
    const bool unread = weights_go_unread(context);
    const bool saves_first = !unread || evaluation::changes_weights(context.record);
    if (saves_first) {
        save_weights();
    }
    try {
        finish_run(context, recorder, trainer->model());
    } catch (const std::exception&) {
        // A pause or a fault in the scoring must not cost the training.
        if (!saves_first) {
            save_weights();
        }
        throw;
    }
    if (unread) {
        remove_scratch();
        fs::remove(context.folder.checkpoint_path());
    }
    return plain ? 1 : training_seconds / stopwatch.seconds();
}

} // namespace eigenscope::run
