#include "core/run/training/training_loop.hpp"

#include "core/base/not_finite.hpp"
#include "core/evaluation/retention.hpp"
#include "core/run/retention_checks.hpp"
#include "core/run/training/checkpoints.hpp"
#include "core/run/training/penalty_watch.hpp"

#include <algorithm>

namespace eigenscope::run {

namespace {

spec::Evaluations evaluations_of(const RunContext& context, const TokenisedRows& training, int total_steps) {
    const auto& settings = context.configuration;
    const store::Split& split = settings.task.splits.at(spec::eval_split);
    const int epochs = spec::integer_of(settings.training, "epochs");
    if (split.documents.count == 0) {
        return spec::evaluation_schedule(settings.storage, epochs * settings.task.train.count, split.rows.count,
                                         total_steps);
    }
    const double tokens = evaluation::approximate_tokens(context.workspace, {*settings.task.embedding, {}, {}, split});
    return spec::search_schedule(settings.storage, epochs * training.tokens_per_epoch(), tokens, split.rows.count,
                                 total_steps);
}

} // namespace

TrainingLoop::TrainingLoop(RunContext& context, train::Trainer& trainer, Recorder& recorder, BestStep& best,
                           RollingWindow window, const TokenisedRows& training)
    : context_(context), trainer_(trainer), recorder_(recorder), best_(best), window_(std::move(window)),
      first_step_(trainer.step()), saved_step_(first_step_),
      snapshot_steps_(spec::snapshot_schedule(context.configuration.storage,
                                              spec::integer_of(context.configuration.training, "epochs"),
                                              trainer.total_steps())),
      guessing_loss_(store::kind_of(context.configuration.task).guessing_loss(training.labels)) {
    evaluations_ = evaluations_of(context, training, trainer.total_steps());
    auto history = store::read_history(context.folder.events_path());
    looks_ = std::move(history.gradients);
    evaluated_step_ = history.evaluations.empty() ? 0 : history.evaluations.back().step;
    retention_checks_ = retention_checks(context, training, trainer.total_steps());
    for (const auto& event : history.retention) {
        std::erase_if(retention_checks_,
                      [&](const auto& check) { return check.first == event.step && check.second == event.set; });
    }
}

void TrainingLoop::run() {
    try {
        run_until_cancelled();
    } catch (const NotFinite&) {
        // An earlier checkpoint is further from the divergence than these weights are, so it is not replaced.
        if (saved_step_ == 0 && !best_.has_best()) {
            save();
        }
        throw;
    }
    // This check cannot be cancelled, since a checkpoint of the last step would be mistaken for the finished model.
    best_.check({});
}

void TrainingLoop::run_until_cancelled() {
    const double checkpoint_seconds = 60 * spec::number_of(context_.configuration.storage, "checkpoint_minutes");
    try {
        while (trainer_.step() < trainer_.total_steps()) {
            throw_if_cancelled(context_.heartbeat.progress().stop);
            look_at_model();
            if (best_.has_lost_patience()) {
                break;
            }
            if (since_saved_.seconds() >= checkpoint_seconds) {
                save();
            }
            update();
        }
    } catch (const Cancelled&) {
        save();
        throw;
    }
    read_updates();
}

void TrainingLoop::look_at_model() {
    const int step = trainer_.step();
    const auto& progress = context_.heartbeat.progress();
    const bool evaluates = evaluated_step_ < step && std::ranges::count(evaluations_.steps, step) > 0;
    const bool takes_snapshot = recorder_.snapshot_step() < step && std::ranges::count(snapshot_steps_, step) > 0;
    if (evaluates || takes_snapshot || best_.is_due() || retention_checks_.contains(step)) {
        read_updates();
    }
    const Stopwatch stopwatch;
    const auto& model = trainer_.model();
    auto encoded = takes_snapshot ? recorder_.encode_splits(model, Coverage::probe_rows) : store::Snapshot();
    if (evaluates) {
        recorder_.append(recorder_.evaluation(model, step, spec::eval_split, evaluations_.rows, progress, encoded));
        evaluated_step_ = step;
    }
    best_.check(progress, encoded);
    while (retention_checks_.contains(step)) {
        const auto check = retention_checks_.lower_bound(step);
        recorder_.append(check_retention(context_, model, step, check->second));
        retention_checks_.erase(check);
    }
    if (takes_snapshot) {
        recorder_.take_snapshot(model, step, std::move(encoded));
        snapshot_seconds_ = stopwatch.seconds();
    }
}

void TrainingLoop::update() {
    context_.heartbeat.progress().advance("Training", 0, 0);
    const Stopwatch stopwatch;
    trainer_.queue_update();
    const int step = trainer_.step();
    // Measuring the gradients halfway gives a timely warning even if the only snapshot is at the last step.
    const bool looks = step == 1 || step == trainer_.total_steps() / 2 || std::ranges::count(snapshot_steps_, step) > 0;
    read_updates(looks ? 0 : trainer_.updates_ahead());
    update_seconds_ += stopwatch.seconds();
    if (looks) {
        look_at_gradients();
    }
    const auto snapshots_left = snapshot_steps_.end() - std::ranges::lower_bound(snapshot_steps_, step);
    seconds_left_ = update_seconds_ / (step - first_step_) * (trainer_.total_steps() - step) +
                    snapshot_seconds_ * static_cast<double>(snapshots_left);
    context_.heartbeat.set_step(step - trainer_.unread_updates(), seconds_left_);
}

void TrainingLoop::read_updates(int left_unread) {
    while (trainer_.unread_updates() > left_unread) {
        const auto done = trainer_.read_update();
        // An update that is repeated after a crash would otherwise add its note twice.
        if (auto& notes = context_.record.notes; !done.note.empty() && std::ranges::count(notes, done.note) == 0) {
            notes.push_back(done.note);
            context_.folder.write(context_.record);
        }
        recorder_.append(store::StepEvent{done.step, done.loss, done.task_loss, done.penalty, done.tokens, done.seconds,
                                          done.learning_rate, done.gradient_norm});
        // A run that ends early takes its last step from the heartbeat.
        context_.heartbeat.set_step(done.step, seconds_left_);
        constexpr int most_window_events = 200;
        window_.add(done.cls);
        if (window_.full() && done.step % (1 + trainer_.total_steps() / most_window_events) == 0) {
            recorder_.append(store::WindowEvent{done.step, window_.diversity()});
        }
    }
}

void TrainingLoop::look_at_gradients() {
    const auto sizes = trainer_.gradient_sizes();
    if (!sizes) {
        return;
    }
    auto& look = looks_.emplace_back(store::GradientsEvent{trainer_.step(), sizes->task, {}, sizes->task_loss});
    for (const auto& [method, norm] : sizes->penalties) {
        look.ratios[method] = norm / sizes->task;
    }
    recorder_.append(look);
    auto& record = context_.record;
    const auto warnings = penalty_warnings(record, context_.model_config(), looks_, guessing_loss_);
    if (std::exchange(record.warnings, warnings) != warnings) {
        context_.folder.write(record);
    }
}

void TrainingLoop::save() {
    read_updates();
    if (trainer_.step() > saved_step_) {
        store::write_checkpoint(working_checkpoint(context_.folder, context_.record), recorder_.mark(trainer_.step()),
                                [this](spec::TensorSink& file) {
                                    trainer_.save_for_resume(file);
                                    window_.save(file);
                                });
        saved_step_ = trainer_.step();
    }
    since_saved_ = {};
}

} // namespace eigenscope::run
