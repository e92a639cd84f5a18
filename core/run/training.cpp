#include "core/run/training.hpp"

#include "core/analysis/spectrum.hpp"
#include "core/run/debiasing.hpp"
#include "core/run/model_source.hpp"
#include "core/run/probing.hpp"
#include "core/run/recorder.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/storage.hpp"
#include "core/train/trainer.hpp"

#include <algorithm>
#include <chrono>

namespace eigenscope::run {

namespace fs = std::filesystem;

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

class WorkspaceTargets : public train::TargetCache {
public:
    explicit WorkspaceTargets(const RunContext& context) : context_(context) {}

    std::optional<train::Targets> find(const std::string& key) override {
        train::Targets targets;
        const bool found = read_cached(path_of(key), [&] {
            const store::CheckpointReader file(path_of(key));
            targets.values = file.matrix("values");
            float seconds = 0;
            file.read("seconds", {&seconds, 1});
            targets.seconds = seconds;
        });
        return found ? std::optional(std::move(targets)) : std::nullopt;
    }

    void keep(const std::string& key, const train::Targets& targets) override {
        store::write_checkpoint(path_of(key), {}, [&](spec::TensorSink& file) {
            const auto seconds = static_cast<float>(targets.seconds);
            store::write_matrix(file, "values", targets.values);
            file.write("seconds", {1}, {&seconds, 1});
        });
    }

private:
    fs::path path_of(const std::string& key) const {
        return context_.cache_path("targets", context_.configuration.task.train.hash + key);
    }

    const RunContext& context_;
};

/// The latest training batches' vectors, which keep the spectrum moving between snapshots at no cost.
class RollingWindow {
public:
    void add(const Matrix& batch) {
        vectors_.columns = batch.columns;
        auto& values = vectors_.values;
        values.insert(values.end(), batch.values.begin(), batch.values.end());
        vectors_.rows = std::min(vectors_.rows + batch.rows, window_rows);
        values.erase(values.begin(), values.end() - static_cast<std::ptrdiff_t>(vectors_.rows * vectors_.columns));
    }

    bool full() const { return vectors_.rows == window_rows; }

    store::Diversity diversity() const {
        const auto spectrum = analysis::spectrum(vectors_);
        return diversity_of(vectors_.rows, spectrum.gram, spectrum.mean_norm);
    }

private:
    static constexpr std::size_t window_rows = 64;
    Matrix vectors_;
};

/// Where an unfinished run keeps its checkpoint. In scratch it has a folder of its own, removed at the end.
fs::path working_checkpoint(const RunContext& context) {
    const auto& scratch = context.configuration.scratch;
    return scratch.empty() ? context.folder.checkpoint_path()
                           : fs::path(scratch) / store::file_name_for(context.record.provenance.at("scratch_name")) /
                                 "checkpoint.h5";
}

std::unique_ptr<store::CheckpointReader> latest_checkpoint(const RunContext& context) {
    std::unique_ptr<store::CheckpointReader> latest;
    for (const auto& path : {context.folder.checkpoint_path(), working_checkpoint(context)}) {
        auto checkpoint = fs::exists(path) ? std::make_unique<store::CheckpointReader>(path) : nullptr;
        if (checkpoint && checkpoint->mark().step > (latest ? latest->mark().step : 0)) {
            latest = std::move(checkpoint);
        }
    }
    return latest;
}

/// Updates to the last step, with the snapshots before that one and the checkpoints on the way.
class TrainingLoop {
public:
    TrainingLoop(RunContext& context, train::Trainer& trainer, Recorder& recorder)
        : context_(context), trainer_(trainer), recorder_(recorder), first_step_(trainer.step()),
          snapshot_steps_(spec::snapshot_schedule(context.configuration.storage,
                                                  spec::integer_of(context.configuration.training, "epochs"),
                                                  trainer.total_steps())) {}

    void run() {
        const double checkpoint_seconds = 60 * spec::number_of(context_.configuration.storage, "checkpoint_minutes");
        try {
            while (trainer_.step() < trainer_.total_steps()) {
                throw_if_cancelled(context_.pulse.progress().stop);
                if (recorder_.snapshot_step() < trainer_.step() &&
                    std::ranges::count(snapshot_steps_, trainer_.step()) > 0) {
                    snapshot();
                }
                if (seconds_since(saved_at_) >= checkpoint_seconds) {
                    save();
                }
                update();
            }
        } catch (const Cancelled&) {
            save();
            throw;
        }
    }

private:
    void update() {
        const auto start = Clock::now();
        const auto done = trainer_.update();
        recorder_.append(store::StepEvent{done.step, done.loss, done.task_loss, done.penalty, done.tokens, done.seconds,
                                          done.learning_rate, done.gradient_norm});
        constexpr int most_window_events = 200;
        window_.add(done.cls);
        if (window_.full() && done.step % (1 + trainer_.total_steps() / most_window_events) == 0) {
            recorder_.append(store::WindowEvent{done.step, window_.diversity()});
        }
        update_seconds_ += seconds_since(start);
        const auto snapshots_left = snapshot_steps_.end() - std::ranges::lower_bound(snapshot_steps_, done.step);
        context_.pulse.set_step(done.step,
                                update_seconds_ / (done.step - first_step_) * (trainer_.total_steps() - done.step) +
                                    snapshot_seconds_ * static_cast<double>(snapshots_left));
    }

    void snapshot() {
        const auto start = Clock::now();
        recorder_.snapshot(trainer_.model(), trainer_.step());
        snapshot_seconds_ = seconds_since(start);
    }

    void save() {
        if (trainer_.step() > first_step_) {
            store::write_checkpoint(working_checkpoint(context_), recorder_.mark(trainer_.step()),
                                    [this](spec::TensorSink& file) { trainer_.save_for_resume(file); });
        }
        saved_at_ = Clock::now();
    }

    RunContext& context_;
    train::Trainer& trainer_;
    Recorder& recorder_;
    int first_step_;
    std::vector<int> snapshot_steps_;
    RollingWindow window_;
    Clock::time_point saved_at_ = Clock::now();
    double update_seconds_ = 0;
    double snapshot_seconds_ = 0;
};

/// A run that an earlier release queued lacks the settings that were added since, and they take their defaults.
void add_missing_settings(RunContext& context) {
    auto& configuration = context.record.configuration;
    const auto model = spec::read_model_config(context.workspace.model_folder(configuration.model));
    const auto& method = spec::find_method(engine_method(context.record));
    if (method.revision != configuration.method_revision) {
        throw InputError("it is of revision {} of {}, which is now at {}; run the study again to get a new run",
                         configuration.method_revision, method.name, method.revision);
    }
    configuration.parameters = spec::resolve(method.parameters(model), configuration.parameters);
    configuration.training = spec::resolve(spec::training_parameters(model), configuration.training);
    configuration.storage = spec::resolve(spec::storage_parameters(), configuration.storage);
}

train::Job job_of(const RunContext& context, const TokenisedRows& training, train::TargetCache& cache) {
    const auto& configuration = context.configuration;
    return {.model_folder = configuration.model.folder,
            .classes = static_cast<int>(configuration.task.outputs.size()),
            .keep_head = configuration.task.keeps_head,
            .settings = spec::TrainingSettings(configuration.training),
            .method = engine_method(context.record),
            .parameters = configuration.parameters,
            .seed = static_cast<std::uint64_t>(context.record.seed),
            .rows = training.tokens,
            .labels = training.labels,
            .bias_log_probabilities = context.setting("debias") == "none" ? Matrix() : read_bias_predictions(context),
            .cache = &cache};
}

} // namespace

void train_run(RunContext& context) {
    add_missing_settings(context);
    const auto& progress = context.pulse.progress();
    const int total_steps = context.record.total_steps;
    const auto training = total_steps > 0
                              ? context.tokenise(context.configuration.task.train, context.configuration.task.outputs)
                              : TokenisedRows();
    WorkspaceTargets targets(context);
    auto trainer = std::make_unique<train::Trainer>(job_of(context, training, targets), progress);
    context.record_model(trainer->model());

    auto checkpoint = latest_checkpoint(context);
    const auto mark = checkpoint ? std::optional(checkpoint->mark()) : std::nullopt;
    context.pulse.set_step(mark ? mark->step : 0, store::undefined);
    Recorder recorder(context, trainer->model(), training, mark);
    probe_pretrained(context, trainer->model());

    if (!mark || mark->step < total_steps) {
        mark ? trainer->resume(*checkpoint, mark->step, progress) : trainer->start(progress);
        checkpoint.reset();
        TrainingLoop(context, *trainer, recorder).run();
        store::write_checkpoint(context.folder.checkpoint_path(), recorder.mark(total_steps),
                                [&](spec::TensorSink& file) { trainer->save_weights(file); });
    }
    if (!context.configuration.scratch.empty()) {
        fs::remove_all(working_checkpoint(context).parent_path());
    }

    // From the file, so that the scores are those of the weights that were kept, and the optimiser's memory is free.
    trainer.reset();
    const auto tuned =
        load_run_model(context.workspace, context.record, context.setting("device"), context.setting("precision"));
    recorder.finish(*tuned);
    if (context.configuration.task.predicts) {
        write_bias_predictions(context, *tuned);
    }
}

} // namespace eigenscope::run
