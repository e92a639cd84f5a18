#include "core/store/study_record.hpp"

#include "core/store/json.hpp"
#include "core/store/migration.hpp"

namespace eigenscope::store {

STORED_FIELDS(Condition, model, task, metric, train_rows, size, label_noise, data_seed, probe_rows, split_hashes,
              failure_threshold, group, split_probe_rows, row_files, breakdown)
STORED_FIELDS(StudyRun, id, condition, series, setting, reported)
STORED_FIELDS(Choice, condition, series, setting, seeds, holdout_scores, settled, holdout_retention)
STORED_FIELDS(SeriesSettings, model, layers, hidden_size, task, method, parameters, with, training, shares_rates)
STORED_FIELDS(StudyRecord, name, source, series, families, baseline, conditions, runs, choices, probe_metrics, notes,
              data_hashes, file, superseded, settings, storage, bias)

RunRecord Condition::judged(RunRecord run) const {
    run.configuration.task.metric = metric;
    run.configuration.task.failure_threshold = failure_threshold;
    run.failed = run.status == Status::finished && has_failed(run);
    return run;
}

StudyRecord read_study_record(const std::filesystem::path& path, const std::filesystem::path& workspace) {
    int version = 0;
    auto study = read_versioned<StudyRecord>(path, "Delete it and run the study again; its runs are kept", &version);
    const auto check_condition = [&](std::size_t condition) {
        if (condition >= study.conditions.size()) {
            throw InputError("{} is damaged: it has no condition {}", path.string(), condition);
        }
    };
    for (const auto& run : study.runs) {
        check_condition(run.condition);
    }
    for (const auto& [key, choice] : study.choices) {
        check_condition(choice.condition);
    }
    if (version == 1) {
        upgrade_study(study, workspace);
    }
    add_later_settings(study);
    return study;
}

std::string to_json_text(const StudyRecord& study) {
    return json_text(with_version(study), 2) + '\n';
}

} // namespace eigenscope::store
