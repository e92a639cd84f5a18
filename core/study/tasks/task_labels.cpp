#include "core/study/tasks/task_labels.hpp"

#include "core/analysis/stats/statistics.hpp"
#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>
#include <cmath>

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

spec::Labels parsed_labels(const LabelledData& labelled, const analysis::TaskKind& kind) {
    std::vector<std::string> labels;
    std::ranges::transform(labelled.dataset.examples, std::back_inserter(labels),
                           [](const auto& own) { return *own.label; });
    return kind.parse(labels, labelled.label_names);
}

} // namespace

void adopt_labels(LabelledData& labelled, const analysis::TaskKind& kind, const Renaming& label_map,
                  const std::vector<std::string>& names, std::string_view source) {
    auto& examples = labelled.dataset.examples;
    const auto renaming = renaming_of(kind.has_classes() ? data::label_names(examples) : labelled.dataset.known_labels,
                                      label_map, labelled.renamed);
    labelled.label_names = names.empty() ? names_after(renaming) : names;
    if (kind.has_classes()) {
        std::ranges::for_each(examples, [&](data::Example& example) { example.label = renaming.at(*example.label); });
        labelled.labels = data::label_indices(examples, labelled.label_names, source);
        return;
    }
    if (!kind.is_continuous()) {
        rename_sets(labelled, renaming, source);
    }
    labelled.labels = kind.strata(parsed_labels(labelled, kind));
}

void check_learnable(const LabelledData& train, const analysis::TaskKind& kind) {
    const auto& examples = train.dataset.examples;
    if (std::ranges::count(examples, examples.front().label, &data::Example::label) == std::ssize(examples)) {
        throw InputError("every training row has the label '{}' in column '{}'; {} or more, so check the file and its "
                         "label column",
                         *examples.front().label, *train.dataset.label_column,
                         kind.has_classes() ? "a classifier needs two classes" : "a model needs two different labels");
    }
    if (kind.is_continuous()) {
        constexpr double least_share = 1e-6;
        const auto values = parsed_labels(train, kind).values.values;
        const std::vector<double> labels(values.begin(), values.end());
        if (const double mean = analysis::mean(labels);
            analysis::standard_deviation(labels) < least_share * std::abs(mean)) {
            throw InputError("the labels differ only after their sixth digit, and a model's output has about seven; "
                             "subtract {:.6g} from them",
                             mean);
        }
    }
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
    for (const auto& [key, is_set] :
         {std::pair("per_class", !entry.per_class.empty()),
          {"positive", !entry.positive.empty()},
          {"label_noise", std::ranges::any_of(entry.label_noise, [](double share) { return share > 0; })},
          {"breakdown",
           !entry.breakdown.empty() || in_a_split([](const SplitEntry& split) { return !split.breakdown.empty(); })},
          {"whole_labels", entry.columns.whole_labels},
          {"label_map", kind.is_continuous() && !entry.label_map.empty()},
          {"a split's label_map", in_a_split([](const SplitEntry& split) { return !split.label_map.empty(); })},
          {"a split's merge", in_a_split([](const SplitEntry& split) { return !split.merge.empty(); })}}) {
        if (is_set && !kind.has_classes()) {
            throw InputError("{} needs classes, and the task is {}; remove it", key, kind.name);
        }
    }
}

void note_analyses_left_out(const StudyFile& study, const TaskData& task, const Progress& progress) {
    for (const auto& [key, is_set] : {std::pair("probing on it", study.probe),
                                      {"decouple", study.decouple && task.entry.fine_tune},
                                      {"direct_probe", study.direct_probe && task.entry.fine_tune}}) {
        if (is_set) {
            progress.note(fmt::format("{}: {} needs classes, and the task is {}, so that is left out.", task.entry.name,
                                      key, task.kind->name));
        }
    }
}

} // namespace eigenscope::study
