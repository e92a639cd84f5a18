#include "core/run/training/shared_updates.hpp"

#include "core/base/log.hpp"
#include "core/run/models/model_source.hpp"
#include "core/run/training/checkpoints.hpp"
#include "core/spec/methods.hpp"
#include "core/store/events.hpp"

#include <algorithm>
#include <numeric>

namespace eigenscope::run {

namespace {

namespace fs = std::filesystem;

/// Everything but the method that decides a run's updates, and what it records between them.
std::string training_of(const store::RunRecord& run) {
    store::RunRecord bare;
    bare.seed = run.seed;
    auto& configuration = bare.configuration = run.configuration;
    configuration.model = {.hash = run.configuration.model.hash};
    configuration.method_revision = 0;
    configuration.parameters.clear();
    configuration.needs_weights = true;
    configuration.scratch.clear();
    configuration.task.path_points = 0;
    for (const char* key : {"eigenscope", "libtorch", "device_name", "precision"}) {
        bare.provenance[key] = run.noted(key);
    }
    return store::to_json_text(bare);
}

bool is_finished_plain_run(const store::RunRecord& run) {
    return run.method == "std" && run.configuration.method_revision == spec::find_method(run.method).revision &&
           run.status == store::Status::finished && run.is_trained_here() && run.non_finite_step == 0;
}

/// Everything is read once, so that damage to the plain run is not passed on. That also refuses a run that was given
/// a split or a retention task after it had trained.
std::unique_ptr<store::CheckpointReader> copy_from(const store::RunRecord& plain, const RunContext& context) {
    const auto source = context.workspace.run(plain.id);
    const auto& task = context.configuration.task;
    if (!fs::exists(source.checkpoint_path()) || !source.damage(plain).empty()) {
        return nullptr;
    }
    auto checkpoint = open_checkpoint(source.checkpoint_path(), plain);
    for (std::vector<float> values; const auto& name : checkpoint->names()) {
        const auto shape = checkpoint->shape(name);
        values.resize(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()));
        checkpoint->read(name, values);
    }
    for (const int step : source.snapshot_steps()) {
        if (step > 0 && step <= checkpoint->mark().snapshot_step) {
            for (const auto& [name, split] : task.splits) {
                store::read_snapshot(source.snapshot_path(step), name, store::SnapshotParts::all);
            }
            write_file(context.folder.snapshot_path(step), read_file(source.snapshot_path(step)));
        }
    }
    write_file(context.folder.events_path(), read_file(source.events_path()).substr(0, checkpoint->mark().event_bytes));
    const auto history = store::read_history(context.folder.events_path());
    const bool has_all = std::ranges::all_of(task.retention, [&](const auto& set) {
        return set.first == store::general_holdout_set ||
               std::ranges::count(history.retention, set.first, &store::RetentionEvent::set) > 0;
    });
    return has_all ? std::move(checkpoint) : nullptr;
}

} // namespace

std::unique_ptr<store::CheckpointReader> take_plain_updates(RunContext& context) {
    auto& record = context.record;
    record.provenance.erase("updates_from");
    if (!spec::find_method(engine_method(record)).updates_plainly || !context.configuration.with.empty() ||
        record.total_steps == 0) {
        return nullptr;
    }
    try {
        const auto wanted = training_of(record);
        for (const auto& run : context.workspace.read_runs()) {
            const bool fits = run.seed == record.seed && is_finished_plain_run(run) && training_of(run) == wanted;
            if (auto checkpoint = fits ? copy_from(run, context) : nullptr) {
                record.provenance["updates_from"] = run.id;
                log_line("taking the updates of " + run.id);
                return checkpoint;
            }
        }
    } catch (const std::exception& error) {
        log_line(fmt::format("training, since another run's updates cannot be taken: {}", error.what()));
    }
    return nullptr;
}

} // namespace eigenscope::run
