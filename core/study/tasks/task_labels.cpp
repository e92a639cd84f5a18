#include "core/study/tasks/task_labels.hpp"

#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>

namespace eigenscope::study {
namespace {

using Renaming = std::map<std::string, std::string>;

/// Returns a map from the file's spelling of each label to its new name. Adds the keys of the map that the file has to
/// `used`.
Renaming renaming_of(const std::vector<std::string>& names, const Renaming& label_map, std::set<std::string>& used) {
    const data::LabelIndex index(names);
    Renaming renaming;
    std::ranges::for_each(names, [&](const std::string& name) { renaming[name] = name; });
    for (const auto& [from, to] : label_map) {
        if (const auto label = index.find(from)) {
            const auto existing = index.find(to);
            renaming[names[*label]] = existing ? names[*existing] : to;
            used.insert(from);
        }
    }
    return renaming;
}

std::vector<std::string> names_after(const Renaming& renaming) {
    std::vector<std::string> names;
    std::ranges::transform(renaming, std::back_inserter(names), [](const auto& entry) { return entry.second; });
    return data::ordered_labels(std::move(names));
}

/// Gives every label of the sets the task's spelling.
void rename_sets(LabelledData& labelled, const Renaming& renaming, std::string_view source) {
    Renaming spelt;
    for (auto& example : labelled.dataset.examples) {
        auto items = data::set_items(*example.label);
        for (auto& item : items) {
            if (!spelt.contains(item)) {
                const std::vector<data::Example> alone{{.label = renaming.at(item)}};
                spelt[item] = labelled.label_names[data::label_indices(alone, labelled.label_names, source).front()];
            }
            item = spelt.at(item);
        }
        example.label = data::set_text(std::move(items));
    }
}

std::vector<std::string> label_texts(const LabelledData& labelled) {
    std::vector<std::string> labels;
    std::ranges::transform(labelled.dataset.examples, std::back_inserter(labels),
                           [](const auto& own) { return *own.label; });
    return labels;
}

} // namespace

void adopt_labels(LabelledData& labelled, const analysis::TaskKind& kind, const Renaming& label_map,
                  const std::vector<std::string>& names, std::string_view source) {
    auto& examples = labelled.dataset.examples;
    const bool has_classes = kind.has(spec::Capability::class_labels);
    const auto renaming = renaming_of(has_classes ? data::label_names(examples) : labelled.dataset.known_labels,
                                      label_map, labelled.renamed);
    labelled.label_names = names.empty() ? names_after(renaming) : names;
    if (has_classes) {
        std::ranges::for_each(examples, [&](data::Example& example) { example.label = renaming.at(*example.label); });
        labelled.labels = data::label_indices(examples, labelled.label_names, source);
        return;
    }
    if (kind.has(spec::Capability::label_sets)) {
        rename_sets(labelled, renaming, source);
    }
    labelled.labels = kind.strata(kind.parse(label_texts(labelled), labelled.label_names));
}

void check_learnable(const LabelledData& train, const analysis::TaskKind& kind) {
    const auto& examples = train.dataset.examples;
    if (std::ranges::count(examples, examples.front().label, &data::Example::label) == std::ssize(examples)) {
        throw InputError("every training row has the label '{}' in column '{}'; {} or more, so check the file and its "
                         "label column",
                         *examples.front().label, *train.dataset.label_column,
                         kind.has(spec::Capability::class_predictions) ? "a classifier needs two classes"
                                                                       : "a model needs two different labels");
    }
    kind.check_learnable(label_texts(train));
}

void check_keys_suit_kind(const TaskEntry& entry) {
    const auto& kind = kind_of(entry);
    if (!entry.metric.empty()) {
        analysis::find_metric(entry.metric);
        std::vector<std::string> own;
        std::ranges::transform(kind.metrics, std::back_inserter(own), &analysis::QuantityInfo::name);
        if (std::ranges::count(own, entry.metric) == 0) {
            throw InputError(R"(the metric {} is not one for kind = "{}"; use {}, or another kind)", entry.metric,
                             kind.name, join(own));
        }
    }
    const auto in_a_split = [&](auto test) {
        return std::ranges::any_of(entry.splits, [&](const auto& split) { return test(split.second); });
    };
    const auto require = [&](std::string_view key, spec::Capability needed, bool is_set) {
        if (is_set && !kind.has(needed)) {
            throw InputError("{}; remove it", kind.refusal(key, needed));
        }
    };
    if (kind.has(spec::Capability::scored_from_vectors) && !entry.head_labels.empty()) {
        throw InputError("a {} task has no head; remove head_labels", kind.name);
    }
    if (kind.has(spec::Capability::documents) && entry.fine_tune && !entry.splits.empty()) {
        throw InputError("a retrieval task has no further splits; add other queries as a task with fine_tune = false");
    }
    using enum spec::Capability;
    require("corpus_size", documents, entry.corpus_size.has_value());
    require("document_prompt", documents, entry.document_prompt.has_value());
    require("query_prompt", scored_from_vectors, entry.query_prompt && (entry.fine_tune || !kind.has(numeric_labels)));
    require("per_class", class_labels, !entry.per_class.empty());
    require("positive", class_predictions, !entry.positive.empty());
    require("label_noise", class_labels,
            std::ranges::any_of(entry.label_noise, [](double share) { return share > 0; }));
    require("breakdown", class_predictions,
            !entry.breakdown.empty() || in_a_split([](const SplitEntry& split) { return !split.breakdown.empty(); }));
    require("whole_labels", class_labels, entry.columns.whole_labels);
    // The labels of a set can be renamed too.
    require("label_map", class_labels, !entry.label_map.empty() && !kind.has(label_sets));
    require("a split's label_map", class_predictions,
            in_a_split([](const SplitEntry& split) { return !split.label_map.empty(); }));
    require("a split's merge", class_predictions,
            in_a_split([](const SplitEntry& split) { return !split.merge.empty(); }));
}

void note_analyses_left_out(const StudyFile& study, const TaskData& task, const Progress& progress) {
    const auto note = [&](std::string_view key, spec::Capability needed, bool is_set) {
        if (is_set && !task.kind->has(needed)) {
            progress.note(
                fmt::format("{}: {}, so that is left out.", task.entry.name, task.kind->refusal(key, needed)));
        }
    };
    note("probing on it", spec::Capability::class_labels, study.probe && task.entry.fine_tune);
    note("decouple", spec::Capability::debiasing, study.decouple && task.entry.fine_tune);
    note("direct_probe", spec::Capability::class_labels, study.direct_probe && task.entry.fine_tune);
}

} // namespace eigenscope::study
