#include "core/study/plan/prototype.hpp"

#include "core/base/strings.hpp"
#include "core/spec/training.hpp"
#include "core/study/tasks/retention_tasks.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace eigenscope::study {
namespace {

store::TaskSettings task_settings(const Plan& plan, const Setup& setup, const Head& head) {
    store::TaskSettings task{.name = setup.task.entry.name,
                             .kind = setup.task.kind->name,
                             .metric = setup.task.metric,
                             .failure_threshold = plan.conditions[setup.condition].failure_threshold,
                             .outputs = head.names,
                             .keeps_head = head.kept,
                             .text_columns = setup.task.eval->dataset.text_columns,
                             .data_seed = setup.draw.data_seed,
                             .label_noise = setup.draw.label_noise,
                             .train = setup.draw.train,
                             .splits = setup.draw.splits};
    for (auto& [name, split] : task.splits) {
        std::vector<int> output_labels;
        output_labels.reserve(head.labels.size());
        for (const int label : head.labels) {
            output_labels.push_back(label < 0 ? -1 : split.output_labels[label]);
        }
        split.output_labels = output_labels;
        split.probe_rows = std::min<std::size_t>(split.rows.count, spec::integer_of(plan.storage, "probe_rows"));
    }
    return task;
}

void add_embedding(const PlannedModel& model, const TaskData& task, store::RunRecord& run) {
    const auto sentences = spec::read_sentence_model(model.reference.folder, model.config);
    const auto& training = run.configuration.training;
    auto& embedding = run.configuration.task.embedding.emplace(
        embedding_of(sentences, model.config, task.kind->has(spec::Capability::documents), task.entry.query_prompt,
                     task.entry.document_prompt));
    embedding.max_length = spec::integer_of(training, "max_length");
    embedding.query_length =
        training.at("query_length") == spec::Value() ? 0 : spec::integer_of(training, "query_length");
    run.configuration.head_pooling = embedding.pooling;
    if (std::ranges::any_of(sentences.layers, [](const auto& layer) { return layer.type != "Normalize"; })) {
        run.notes.emplace_back("The weights of the checkpoint's Dense and LayerNorm modules are not trained.");
    }
    if (!sentences.left_out.empty()) {
        run.notes.push_back(fmt::format("It is trained and scored without {}.", join(sentences.left_out, " or ")));
    }
}

} // namespace

spec::ModelConfig config_of(const Plan& plan, const Setup& setup) {
    const auto& config = plan.models[setup.model].config;
    return setup.task.kind->has(spec::Capability::scored_from_vectors) ? spec::as_embedding_model(config) : config;
}

Head head_for(const std::vector<std::string>& own_labels, const std::vector<std::string>& head_labels,
              const TaskData& task, bool trains) {
    if (task.kind->has(spec::Capability::scored_from_vectors)) {
        return {.labels = {0},
                .names = {task.kind->single_output},
                .note = "The model is used as an embedding model, with no head."};
    }
    const bool is_the_score = !task.kind->single_output.empty() && own_labels.size() == 1 && head_labels.empty();
    return choose_head(own_labels, is_the_score ? task.label_names() : head_labels, *task.eval, trains);
}

store::RunRecord prototype_of(const Plan& plan, const Setup& setup, const Variant& variant, const Head& head) {
    const auto& model = plan.models[setup.model];
    std::set<int> layers(plan.study.stored_layers.begin(), plan.study.stored_layers.end());
    const auto keep_regularised = [&](const spec::Values& parameters) {
        if (parameters.contains("layer")) {
            layers.insert(spec::integer_of(parameters, "layer"));
        }
    };
    keep_regularised(variant.parameters);
    std::ranges::for_each(std::views::values(variant.with), keep_regularised);
    layers.erase(model.config.layers);

    store::RunRecord run{
        {.total_steps = spec::TrainingSettings(variant.training).total_steps(setup.draw.train.count),
         .configuration = {.task = task_settings(plan, setup, head),
                           .parameters = variant.parameters,
                           .with = variant.with,
                           .training = settings_in_effect(variant.training, model, *setup.task.kind),
                           .head_pooling = spec::pooling_name(
                               spec::stated_head_pooling(variant.training).value_or(model.config.head_pooling)),
                           .storage = plan.storage,
                           .stored_layers = {layers.begin(), layers.end()},
                           .scratch = plan.study.scratch}}};
    const bool embeds = setup.task.kind->has(spec::Capability::scored_from_vectors);
    settle_head_start(run.configuration.training, !embeds && !head.kept && run.total_steps > 0);
    run.provenance = {{"model_revision", model.revision}, {"train_sha256", setup.draw.train.hash}};
    run.notes = {head.note};
    if (embeds) {
        add_embedding(model, setup.task, run);
    }
    for (const auto& [name, split] : setup.draw.splits) {
        run.provenance[name + "_sha256"] = split.rows.hash;
    }
    return run;
}

} // namespace eigenscope::study
