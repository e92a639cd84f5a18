#include "core/results/report/model_card.hpp"

#include "core/analysis/tasks/task_kind.hpp"
#include "core/evaluation/interpolation.hpp"
#include "core/evaluation/retention.hpp"
#include "core/results/wording/escaping.hpp"

#include <nlohmann/json.hpp>

namespace eigenscope::results {
namespace {

std::optional<double> evaluated_value(const store::RunRecord& run, const store::ValueKey& key) {
    return run.evaluated.contains(key) ? std::optional(run.evaluated.at(key)) : std::nullopt;
}

std::string card_row(const std::string& task, const std::string& metric_name, std::optional<double> before,
                     double after) {
    const auto& metric = analysis::find_metric(metric_name);
    return fmt::format("| {} | {} | {} | {} |\n", markdown_text(task), metric.title,
                       before ? metric.score_text(*before) : "", metric.score_text(after));
}

/// It is empty if these weights were never scored.
std::string card_rows(const store::RunRecord& run, std::optional<double> mix) {
    const auto& task = run.configuration.task;
    std::string rows;
    const bool has_baseline = task.embedding && run.majority_scores.contains(spec::eval_split);
    const auto pretrained =
        has_baseline ? std::optional(run.majority_scores.at(spec::eval_split).at(task.metric)) : std::nullopt;
    if (mix) {
        const store::ValueKey key{"interpolation", fmt::to_string(*mix), spec::eval_split, store::last_step,
                                  task.metric};
        if (const auto score = evaluated_value(run, key)) {
            rows += card_row(task.name, task.metric, pretrained, *score);
        }
    } else if (run.scores.contains(spec::eval_split) && run.scores.at(spec::eval_split).contains(task.metric)) {
        rows += card_row(task.name, task.metric, pretrained, run.scores.at(spec::eval_split).at(task.metric));
    }
    for (store::ValueKey key : evaluation::retention_keys(run)) {
        const auto before = evaluated_value(run, {key.evaluation, "", key.set, 0, key.quantity});
        key.variant = mix ? evaluation::mix_variant(*mix) : "";
        if (const auto after = evaluated_value(run, key)) {
            rows += card_row(key.set, key.quantity, before, *after);
        }
    }
    return rows;
}

} // namespace

std::string model_card(const store::RunRecord& run, std::optional<double> mix) {
    const auto& model = run.configuration.model.name;
    // A card is made to be published, so it names no folder of the user's.
    const std::filesystem::path path(model);
    const std::string base = path.is_absolute() ? (path / "").parent_path().filename().string() : model;
    // JSON is also YAML, and keeps any name a string.
    std::string card = run.configuration.task.embedding
                           ? "---\npipeline_tag: sentence-similarity\nlibrary_name: sentence-transformers\n"
                           : "---\npipeline_tag: text-classification\n";
    if (!path.is_absolute()) {
        card += fmt::format("base_model: {}\n", nlohmann::json(model.substr(0, model.find('@'))).dump());
    }
    const auto& task = run.configuration.task;
    card += fmt::format(
        "---\n\n# {} for {}\n\nThis model was exported from Eigenscope's run {}, with the method {} and "
        "the seed {}.",
        markdown_text(base), markdown_text(task.name), markdown_text(run.id), markdown_text(run.method), run.seed);
    if (mix) {
        card +=
            fmt::format(" Its weights are {:.3g}% fine-tuned and {:.3g}% pre-trained.", 100 * *mix, 100 * (1 - *mix));
    }
    const auto rows = card_rows(run, mix == evaluation::own_mix(run) ? std::nullopt : mix);
    if (rows.empty()) {
        return card + " These weights have not been scored.\n";
    }
    card += "\n\n| Task | Metric | Pre-trained | This model |\n|---|---|--:|--:|\n" + rows;
    card +=
        fmt::format("\nThe first task is the model's own, scored on {}. The model was not fine-tuned on the others.",
                    counted(task.splits.at(spec::eval_split).rows.count, "evaluation row"));
    if (task.retention.contains(store::general_set)) {
        card += " The task general is a search among 300 model-written English passages.";
    }
    return card + '\n';
}

} // namespace eigenscope::results
