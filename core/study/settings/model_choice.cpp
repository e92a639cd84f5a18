#include "core/study/settings/model_choice.hpp"

#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"
#include "core/hub/model_hash.hpp"
#include "core/spec/sentence_model.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace eigenscope::study {
namespace {

std::vector<int> labels_of_outputs(const std::vector<std::string>& own_labels,
                                   const std::vector<std::string>& head_labels, const LabelledData& task) {
    if (!head_labels.empty() && head_labels.size() != own_labels.size()) {
        throw InputError("head_labels has {}, but the checkpoint {}", counted(head_labels.size(), "name"),
                         own_labels.empty()
                             ? "has no head; leave the key out"
                             : fmt::format("has {} ({})", counted(own_labels.size(), "output"), join(own_labels)));
    }
    const data::LabelIndex index(task.label_names);
    std::vector<int> labels;
    labels.reserve(own_labels.size());
    for (const auto& name : head_labels.empty() ? own_labels : head_labels) {
        const auto label = index.find(name);
        labels.push_back(label ? *label : head_labels.empty() ? -1 : task.label_index(name, "head_labels"));
    }
    return labels;
}

} // namespace

PlannedModel open_model(const std::string& name, const Progress& progress) {
    const auto resolved = hub::resolve_model(name, hub::Need::tokenizer, progress);
    auto config = spec::read_checked_config(resolved.folder);
    const auto sentences = spec::read_sentence_model(resolved.folder, config);
    config.search_pooling = sentences.pooling;
    config.sentence_length = sentences.max_length;
    const text::Tokenizer tokenizer(resolved.folder);
    for (const auto& note : tokenizer.notes()) {
        progress.note(fmt::format("{}: {}", name, note));
    }
    return {{.name = name,
             .folder = resolved.folder,
             .layers = config.layers,
             .hidden_size = config.hidden_size,
             .sentence_pooling = sentences.root.empty() ? "" : spec::pooling_name(sentences.pooling)},
            resolved.revision,
            config,
            tokenizer,
            resolved.joined};
}

void fetch_weights(PlannedModel& model, const Progress& progress) {
    const auto& name = model.reference.name;
    // The weights come from the same commit as the configuration, even if the branch has moved since.
    const auto pinned = model.revision.empty() ? name : name.substr(0, name.find('@')) + '@' + model.revision;
    const auto folder = hub::resolve_model(pinned, hub::Need::weights, progress).folder;
    model.reference.folder = folder;
    model.reference.hash = hub::model_hash(folder, model.tokenizer.files(), progress);
}

spec::Values settings_in_effect(spec::Values training, const PlannedModel& model, const analysis::TaskKind& kind) {
    if (!kind.has(spec::Capability::standardising) || spec::integer_of(training, "epochs") == 0) {
        training["standardise"] = false;
    }
    if (spec::is_plain_decoder_or_encoder(model.config) && !model.tokenizer.is_overruled()) {
        training["follow_checkpoint"] = false;
    }
    const bool embeds = kind.has(spec::Capability::scored_from_vectors);
    const bool searches = kind.has(spec::Capability::documents);
    if (embeds) {
        training["head_pooling"] = spec::pooling_name(model.config.search_pooling);
        training["head_learning_rate"] = {};
    }
    training["query_length"] = searches ? training["query_length"] : spec::Value();
    training["similarity_loss"] = embeds && !searches ? training["similarity_loss"] : spec::Value();
    training["cosine_scale"] =
        embeds && training["similarity_loss"] != spec::Value("mse") ? training["cosine_scale"] : spec::Value();
    return training;
}

void settle_head_start(spec::Values& training, bool trains_new_head) {
    // A larger random head has more to unlearn. Above this rate it fits the frozen vectors before the encoder learns.
    constexpr double wanted_rate = 1e-4;
    constexpr double most_times = 5;
    const double rate = spec::number_of(training, "learning_rate");
    if (!trains_new_head) {
        training["head_start"] = "transformers";
    } else if (spec::choice_of(training, "head_start") == "linear" && rate < wanted_rate &&
               !spec::optional_number_of(training, "head_learning_rate")) {
        training["head_learning_rate"] = std::min(wanted_rate, most_times * rate);
    }
}

Head choose_head(const std::vector<std::string>& own_labels, const std::vector<std::string>& head_labels,
                 const LabelledData& task, bool trains) {
    Head fresh{.labels = std::vector<int>(task.label_names.size()), .names = task.label_names};
    std::iota(fresh.labels.begin(), fresh.labels.end(), 0);
    const auto labels = labels_of_outputs(own_labels, head_labels, task);
    if (own_labels.empty()) {
        fresh.note = trains ? "The checkpoint has no classification head, so training makes a new one."
                            : "The checkpoint has no classification head, so with epochs = 0 it has no scores.";
        return fresh;
    }

    // Training needs one output for each class. Scoring needs only that each class can be predicted.
    std::set<int> covered(labels.begin(), labels.end());
    covered.erase(-1);
    const bool covers = covered.size() == fresh.labels.size();
    const bool same_size = labels.size() == fresh.labels.size();
    if (covers && (same_size || !trains)) {
        Head kept{.kept = true, .labels = labels, .names = own_labels, .note = "The checkpoint's own head is kept."};
        for (std::size_t output = 0; output < labels.size(); ++output) {
            if (labels[output] >= 0) {
                kept.names[output] = task.label_names[labels[output]];
            }
        }
        return kept;
    }
    const auto mismatch = fmt::format("checkpoint's head has {} ({}) and the task has {} ({})",
                                      counted(own_labels.size(), "output"), data::labels_text(own_labels),
                                      counted(task.label_names.size(), "label"), data::labels_text(task.label_names));
    // Naming the outputs is advised only where some list of names would be accepted.
    const bool can_be_named = same_size || (!trains && labels.size() > fresh.labels.size());
    if (!head_labels.empty() && can_be_named) {
        throw InputError("head_labels must name each of the task's labels ({}){}", data::labels_text(task.label_names),
                         trains ? " exactly once for the head to be trained" : "");
    }
    if (trains && !head_labels.empty()) {
        throw InputError("the {}, so it cannot be trained on; leave out head_labels, and training makes a new head",
                         mismatch);
    }
    if (!trains) {
        throw InputError("the {}; {}", mismatch,
                         can_be_named ? "give the task's name for each output, in order, with head_labels = [...]"
                                      : "it cannot predict them all, so score it on a task that has its labels");
    }
    fresh.note =
        fmt::format("The {}, so training makes a new head{}.", mismatch,
                    can_be_named ? "; head_labels = [...], with the task's name for each output, would keep it" : "");
    return fresh;
}

} // namespace eigenscope::study
