#include "core/run/tracing.hpp"

#include "core/evaluation/interpolation.hpp"
#include "core/run/evaluating.hpp"
#include "core/run/models/model_source.hpp"
#include "core/store/mirror.hpp"

namespace eigenscope::run {
namespace {

void check_traceable(const store::Workspace& workspace, const store::RunRecord& run) {
    if (store::read_mirror(workspace.path())) {
        throw InputError("this workspace is a read-only copy; trace the run where it was trained");
    }
    if (run.is_recorded() || run.is_opened()) {
        throw InputError("the run {} has no weights here, as it came from another program; import its checkpoint "
                         "into a study to trace it",
                         run.id);
    }
    if (run.status != store::Status::finished) {
        throw InputError("the run {} has the status {}, and only a finished run can be traced", run.id,
                         store::status_name(run.status));
    }
    if (const auto obstacle = evaluation::why_no_path(run); !obstacle.empty()) {
        throw InputError("the run {} cannot be traced: {}", run.id, obstacle);
    }
    if (const auto& folder = run.configuration.model.folder; !std::filesystem::is_directory(folder)) {
        throw InputError("the pre-trained model is no longer in {}; run the study again to find it", folder);
    }
}

} // namespace

store::RunRecord trace_path(const std::filesystem::path& run_folder, int points, const CompleteSettings& complete,
                            const Progress& progress) {
    const store::RunFolder folder(run_folder);
    if (!folder.exists()) {
        throw InputError("{} is not a run's folder, as it has no run.json", run_folder.string());
    }
    const auto workspace = store::Workspace::of_run(run_folder);
    check_traceable(workspace, folder.read());
    const auto lock = folder.try_lock();
    if (!lock) {
        throw InputError("another program is using the run {}; try again once it has ended", folder.read().id);
    }
    auto run = folder.read(lock);
    check_traceable(workspace, run);

    // The run may have been trained on another machine.
    const std::string device = spec::choice_of(run.configuration.training, "device") == "cpu" ? "cpu" : "auto";
    const auto tuned = model_at_step(workspace, run, run.total_steps, device);
    auto traced = run;
    traced.provenance["device"] = tuned->runtime().device;
    traced.provenance["precision"] = tuned->runtime().precision;
    traced.configuration.task.path_points = points;
    complete(workspace, traced.configuration);

    store::Heartbeat heartbeat(folder, run.step, progress.stop);
    WorkerCache worker_cache;
    RunContext context(workspace, folder, traced, heartbeat, worker_cache);
    const bool lacks_retention = traced.configuration.task.retention != run.configuration.task.retention;
    if (lacks_retention) {
        evaluate_alone(context, *model_at_step(workspace, run, 0, device), 0, "retention", progress);
    }
    if (run.configuration.imported) {
        context.read_tokenizer(tokenizer_folder(workspace, run.configuration));
    }
    if (lacks_retention) {
        evaluate_alone(context, *tuned, store::last_step, "retention", progress);
    }
    evaluate_alone(context, *tuned, store::last_step, "interpolation", progress);

    run.configuration.task = traced.configuration.task;
    run.evaluated = traced.evaluated;
    folder.write(run);
    return run;
}

} // namespace eigenscope::run
