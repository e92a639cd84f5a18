#include "core/study/plan/tuned_model.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/hub/adapter.hpp"
#include "core/hub/model.hpp"
#include "core/hub/model_hash.hpp"
#include "core/spec/model_config.hpp"
#include "core/study/plan/prototype.hpp"
#include "core/study/tasks/retention_tasks.hpp"

#include <numeric>

namespace eigenscope::study {

namespace {

/// An adapter goes on the model that it names. One whose model is nowhere to be found goes on `base`.
std::filesystem::path tuned_folder(const std::string& tuned, const std::filesystem::path& base, hub::Need need,
                                   const Progress& progress) {
    const std::string own = is_trainer_folder(tuned) ? final_checkpoint(tuned).string() : tuned;
    try {
        return hub::resolve_model(own, need, progress).folder;
    } catch (const InputError& error) {
        if (!hub::has_adapter(own)) {
            throw;
        }
        progress.note(fmt::format("The adapter is put on the base model, as its own cannot be had: {}", error.what()));
        return hub::join_adapter(own, base);
    }
}

/// A model that says how it embeds texts, or that cannot take the base's modules, is used in its own way.
void add_own_embeddings(TrainerFolder& opened, const PlannedModel& base) {
    const auto sentences = spec::read_sentence_model(opened.source.folder, opened.config);
    if (sentences.root.empty() && opened.source.layers == 0) {
        return;
    }
    for (const auto& [name, task] : base.retention) {
        const auto own = embedding_of(sentences, opened.config, task.eval.documents.count > 0, {}, {});
        const auto usual = embedding_of(spec::read_sentence_model(base.reference.folder, base.config), base.config,
                                        task.eval.documents.count > 0, {}, {});
        // What the study states for a task holds for both models.
        auto wanted = own;
        wanted.query_prompt = task.query_prompt == usual.query_prompt ? own.query_prompt : task.query_prompt;
        wanted.document_prompt =
            task.document_prompt == usual.document_prompt ? own.document_prompt : task.document_prompt;
        wanted.max_length = task.max_length == usual.max_length ? own.max_length : task.max_length;
        if (wanted != static_cast<const store::Embedding&>(task)) {
            opened.source.embeddings[name] = wanted;
        }
    }
}

} // namespace

std::filesystem::path described_folder(const std::string& tuned, const std::filesystem::path& base,
                                       const Progress& progress) {
    return tuned_folder(tuned, base, hub::Need::tokenizer, progress);
}

TrainerFolder open_tuned_model(const ImportEntry& entry, const PlannedModel& base, const Progress& progress) {
    const auto folder = tuned_folder(entry.tuned, base.reference.folder, hub::Need::weights, progress);
    TrainerFolder opened{.source = {.folder = folder, .steps = {1}, .top_step = 1, .compared = true},
                         .total_steps = 1,
                         .config = spec::read_checked_config(folder)};
    const bool is_alike = architecture_text(opened.config) == architecture_text(base.config);
    if (is_alike && is_trainer_folder(entry.tuned)) {
        opened = open_trainer_folder(entry.tuned, entry.checkpoint, base, progress);
        if (opened.total_steps > opened.source.steps.back()) {
            opened = open_trainer_folder(entry.tuned, "last", base, progress);
        }
        opened.source.compared = true;
        return opened;
    }
    if (text::Tokenizer::is_in(folder)) {
        opened.source.tokenizer = ".";
    } else if (opened.config.vocabulary_size != base.config.vocabulary_size) {
        throw InputError("it has no tokeniser, and its {} are not the base model's; save the one that it was trained "
                         "with into {}, with save_pretrained",
                         counted(opened.config.vocabulary_size, "token"), folder.string());
    }
    if (!is_alike) {
        opened.source.layers = opened.config.layers;
        opened.source.hidden_size = opened.config.hidden_size;
        opened.note = fmt::format(
            "It is a {}, and the base model a {}, so their weights are not compared.{}",
            architecture_text(opened.config), architecture_text(base.config),
            opened.config.layers == base.config.layers
                ? ""
                : " Each of the base model's layers is compared with the one at the same share of the depth.");
    }
    add_own_embeddings(opened, base);
    opened.hashes["checkpoint-1_sha256"] = hub::model_hash(folder, {}, progress);
    return opened;
}

Head compared_head(const spec::ModelConfig& tuned, const std::vector<std::string>& head_labels, const TaskData& task) {
    const auto& own = tuned.head_labels;
    if (!task.kind->has(spec::Capability::class_predictions)) {
        return head_for(own, head_labels, task, false);
    }
    if (own.size() < 2 || (!tuned.problem_type.empty() && tuned.problem_type != task.kind->problem_type)) {
        return {};
    }
    if (task.entry.columns.ignore_labels) {
        return {.kept = true, .labels = std::vector<int>(own.size()), .names = own};
    }
    try {
        return head_for(own, head_labels, task, false);
    } catch (const InputError& error) {
        if (!head_labels.empty()) {
            throw;
        }
        return {.note = fmt::format("It is not scored on the labels, since {}.", error.what())};
    }
}

} // namespace eigenscope::study
