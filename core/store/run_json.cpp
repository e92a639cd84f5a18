#include "core/store/run_json.hpp"

#include "core/analysis/tasks/task_kind.hpp"
#include "core/store/evaluated_json.hpp"
#include "core/store/migration.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace eigenscope::store {

inline constexpr std::array<std::string_view, 7> status_names = {"queued",      "running",  "paused", "stopped",
                                                                 "interrupted", "finished", "error"};
inline constexpr std::array<std::string_view, 4> origin_names = {"trained", "imported", "recorded", "opened"};
inline constexpr std::array<std::string_view, 4> chosen_on_names = {"", "eval", "other", "unknown"};

namespace {

bool stays_in_its_folder(std::string_view name) {
    return name != ".." && name.find('/') == std::string_view::npos;
}

/// Returns what is wrong with the record, or an empty string. A workspace may come from anyone, so the names that
/// become paths are checked too.
std::string defect_of(const RunRecord& run) {
    if (run.id.empty() || run.method.empty()) {
        return "it lacks its id or method";
    }
    const auto& task = run.configuration.task;
    std::vector kinds = {task.kind};
    std::vector names = {run.id,          run.configuration.model.hash,           task.bias_run,
                         task.train.file, task.predicts.value_or(RowsRef()).file, run.origin.compared_with};
    for (const auto& [name, split] : task.splits) {
        names.insert(names.end(), {split.rows.file, split.documents.file});
    }
    for (const auto& [name, probe] : task.probes) {
        names.insert(names.end(), {probe.train.file, probe.eval.rows.file});
    }
    for (const auto& [name, other] : task.retention) {
        kinds.push_back(other.kind);
        names.insert(names.end(), {other.eval.rows.file, other.eval.documents.file});
    }
    for (const auto& kind : kinds) {
        if (std::ranges::count(analysis::task_kinds(), kind, &analysis::TaskKind::name) == 0) {
            return fmt::format("'{}' is not a kind of task that this release knows", kind);
        }
    }
    const auto stray = std::ranges::find_if_not(names, stays_in_its_folder);
    return stray == names.end() ? "" : fmt::format("'{}' is not the name of a file in the workspace", *stray);
}

} // namespace

std::string_view status_name(Status status) {
    return status_names[static_cast<std::size_t>(status)];
}

std::optional<Status> status_named(std::string_view name) {
    const auto found = std::ranges::find(status_names, name);
    return found == status_names.end() ? std::nullopt
                                       : std::optional(static_cast<Status>(found - status_names.begin()));
}

/// Stores an enumerator by its name, which `names` lists in order.
template <typename Enum, const auto& names>
struct NamedSerializer {
    static void to_json(Json& json, Enum value) { json = std::string(names.at(static_cast<std::size_t>(value))); }
    static void from_json(const Json& json, Enum& value) {
        const auto found = std::ranges::find(names, json.get<std::string>());
        if (found == names.end()) {
            throw Json::other_error::create(501, fmt::format("{} is not one of {}", json_text(json), names), &json);
        }
        value = static_cast<Enum>(found - names.begin());
    }
};

template <>
struct Serializer<Status> : NamedSerializer<Status, status_names> {};
template <>
struct Serializer<RunOrigin::Kind> : NamedSerializer<RunOrigin::Kind, origin_names> {};
template <>
struct Serializer<RunOrigin::ChosenOn> : NamedSerializer<RunOrigin::ChosenOn, chosen_on_names> {};

STORED_FIELDS(ModelRef, name, folder, hash, layers, hidden_size, sentence_pooling)
STORED_FIELDS(RowsRef, file, hash, count)
STORED_FIELDS(Split, rows, label_names, output_labels, positive, sums_outputs, probe_rows, documents)
STORED_FIELDS(Embedding, query_prompt, document_prompt, pooling, normalised, max_length, query_length, modules)
STORED_FIELDS(TransferTask, train, eval)
STORED_FIELDS(RetentionTask, kind, metric, eval, query_prompt, document_prompt, pooling, normalised, max_length,
              modules)
STORED_FIELDS(TaskSettings, name, metric, outputs, keeps_head, data_seed, label_noise, train, splits, probes, predicts,
              bias_run, head_training, direct_probe, failure_threshold, trained_probes, kind, text_columns, retention,
              path_points, embedding)
STORED_FIELDS(ImportSource, folder, steps, top_step, tokenizer, compared, layers, hidden_size, embeddings)
STORED_FIELDS(RunConfiguration, model, task, method_revision, parameters, training, storage, stored_layers, scratch,
              imported, with, head_pooling, needs_weights)
STORED_FIELDS(RunOrigin, kind, chosen_on, attempt, first_attempt, output_dir, measures_training_rows, compared_with,
              cls_only)
STORED_FIELDS(PenaltyWarning, method, kind, text)
STORED_FIELDS(RunRecord, id, method, seed, status, error, non_finite_step, non_finite_rows, failed, failed_on, scores,
              majority_scores, step, total_steps, training_seconds, training_tokens, notes, configuration, origin,
              provenance, diversity, pretrained_diversity, penalty_weights, warnings, trainable_parameters, load_report,
              files, truncated, best_step, last_trained_step)

RunRecord run_from_json(const Json& json, const std::filesystem::path& path) {
    std::string defect;
    try {
        auto run = json.get<RunRecord>();
        run.evaluated = read_evaluated_values(json);
        if (!json.contains("origin")) {
            run.origin = take_origin(run);
        }
        if (defect = defect_of(run); defect.empty()) {
            add_later_settings(run);
            if (json.at("format_version") == 1) {
                upgrade_run(run, (std::filesystem::absolute(path) / "../../..").lexically_normal());
            }
            return run;
        }
    } catch (const Json::exception& error) {
        defect = cause_of(error);
    }
    throw InputError("{} is damaged: {}. {}", path.string(), defect, run_remedy);
}

Json run_to_json(const RunRecord& run) {
    Json json = with_version(run);
    add_evaluated_values(json, run.evaluated);
    return json;
}

std::string to_json_text(const RunRecord& run) {
    return json_text(run_to_json(run), 2) + '\n';
}

std::string to_json_text(const std::vector<std::pair<RunRecord, std::vector<std::string>>>& runs) {
    auto list = Json::array();
    for (const auto& [run, damage] : runs) {
        list.emplace_back(run_to_json(run))["damage"] = damage;
    }
    return json_text(list, 2) + '\n';
}

} // namespace eigenscope::store
