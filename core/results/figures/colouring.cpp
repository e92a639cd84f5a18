#include "core/results/figures/colouring.hpp"

#include "core/analysis/measures/drift.hpp"
#include "core/base/strings.hpp"
#include "core/results/figures/label_colour.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

constexpr std::string_view column_prefix = "column:";
constexpr std::string_view label_prefix = "label:";
constexpr std::string_view probability_prefix = "probability:";
/// A column of numbers with more values than this gets a scale instead of a legend.
constexpr std::size_t most_numeric_classes = 8;
constexpr std::size_t most_classes = 200;
constexpr int alarm_colour = 2;

/// Negative classes share a neutral key with the label `none`.
void colour_by_class(Scatter& scatter, const std::vector<int>& classes, const std::vector<std::string>& names,
                     const std::string& none) {
    for (const std::string& name : names) {
        scatter.keys.push_back({.label = name, .colour = static_cast<int>(scatter.keys.size()), .of_rows = true});
    }
    for (const int own : classes) {
        scatter.groups.push_back(own >= 0 && own < std::ssize(names) ? own : std::ssize(names));
    }
    if (std::ranges::count(scatter.groups, names.size()) > 0) {
        scatter.keys.push_back({none, Key::neutral});
    }
}

template <typename Test>
void colour_by_test(Scatter& scatter, std::string no, std::string yes, const Test& test) {
    scatter.keys = {{std::move(no), Key::backdrop}, {.label = std::move(yes), .colour = alarm_colour, .of_rows = true}};
    for (std::size_t point = 0; point < scatter.examples.size(); ++point) {
        scatter.groups.push_back(test(point) ? 1 : 0);
    }
}

void colour_by_column(Panel& panel, const std::string& column) {
    const auto cell_of = [&](const store::Row& row) {
        return row.columns.contains(column) ? row.columns.at(column) : "";
    };
    // The values are collected from all rows, so that each has one colour whichever rows a map shows.
    std::map<std::string, int> classes;
    for (const store::Row& row : *panel.scatter.rows) {
        classes[cell_of(row)] = -1;
    }
    classes.erase("");
    std::vector<std::string> names;
    ColourScale scale{column, INFINITY, -INFINITY};
    bool numeric = classes.size() > most_numeric_classes;
    for (auto& [name, index] : classes) {
        index = names.size();
        names.push_back(name);
        const double number = parse_number(name).value_or(NAN);
        numeric = numeric && std::isfinite(number);
        scale = {column, std::min(scale.low, number), std::max(scale.high, number)};
    }
    std::vector<int> own;
    for (const std::int64_t example : panel.scatter.examples) {
        const std::string cell = cell_of(panel.scatter.rows->at(example));
        own.push_back(cell.empty() ? -1 : classes.at(cell));
        panel.values.push_back(numeric ? parse_number(cell).value_or(NAN) : NAN);
    }
    if (numeric) {
        panel.scale = scale;
    } else if (names.size() > most_classes) {
        panel.message = fmt::format("The column '{}' has {} values, too many to colour by.", column, names.size());
    } else {
        colour_by_class(panel.scatter, own, names, "(empty)");
    }
}

void colour_by_retention(Panel& panel, const Source& source, const VectorAddress& address, const Progress& progress) {
    const auto sample = source.cache->sample(address);
    const auto before = source.cache->reference_sample(address, source.record(address.run));
    if (before->vectors.empty()) {
        colour_by_class(panel.scatter, std::vector(sample->examples.size(), -1), {}, "(nothing to compare with)");
        return;
    }
    panel.values = analysis::neighbour_retention(before->vectors, sample->vectors, progress);
    panel.scale = {"Neighbour retention"};
}

/// The colour scale spans all the split's labels, so that panels can be compared.
void colour_by_score(Panel& panel, const std::string& key, const Sample& sample) {
    std::vector<double> labels;
    for (const store::Row& row : *panel.scatter.rows) {
        labels.push_back(parse_number(row.label).value_or(0));
    }
    const auto [low, high] = std::ranges::minmax(labels);
    const auto& shown = key == "label" ? sample.targets.values : sample.estimates.values;
    panel.values.assign(shown.begin(), shown.end());
    panel.scale = {key == "label" ? "Label" : "Prediction", low, high};
    if (key == "error") {
        std::ranges::transform(panel.values, sample.targets.values, panel.values.begin(), std::minus());
        panel.scale = {"Prediction − label", (low - high) / 2, (high - low) / 2, true};
    }
}

/// The commonest sets among all the split's rows get a colour each.
void colour_by_set(Panel& panel, const analysis::TaskKind& kind, const spec::Labels& sets,
                   const std::vector<std::string>& names) {
    constexpr std::size_t most_sets = 7;
    const spec::Labels all = store::labels_of(kind, *panel.scatter.rows, names);
    std::map<std::string, std::size_t> sizes;
    for (std::size_t row = 0; row < all.size(); ++row) {
        ++sizes[kind.words(all, row, names)];
    }
    std::vector<std::string> commonest;
    std::ranges::transform(sizes, std::back_inserter(commonest), [](const auto& own) { return own.first; });
    std::ranges::stable_sort(commonest, std::greater(), [&](const std::string& own) { return sizes.at(own); });
    commonest.resize(std::min(commonest.size(), most_sets));
    std::vector<int> classes(sets.size());
    for (std::size_t row = 0; row < sets.size(); ++row) {
        classes[row] = static_cast<int>(std::ranges::find(commonest, kind.words(sets, row, names)) - commonest.begin());
    }
    colour_by_class(panel.scatter, classes, commonest, "(other sets)");
}

/// The position in `names` of the label that `key` names. Throws InputError, with the nearest name, if it is missing.
std::size_t position_of_label(const std::string& key, const std::vector<std::string>& names) {
    const std::string name = key.substr(key.find(':') + 1);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw InputError("{}", unknown_name_message("label", name, names));
    }
    return found - names.begin();
}

/// For a task that is scored from vectors: a query's class if it has one, and its score or a pair's cosine.
void colour_by_comparison(Panel& panel, const std::string& key, const analysis::TaskKind& kind, const Sample& sample) {
    const bool searches = kind.has(spec::Capability::documents);
    if (key == "label" && panel.scatter.rows->front().columns.contains("class")) {
        colour_by_column(panel, "class");
    } else if (key == "label") {
        colour_by_class(panel.scatter, std::vector(sample.examples.size(), 0), {"Query"}, "");
    } else if (sample.estimates.empty()) {
        colour_by_class(panel.scatter, std::vector(sample.examples.size(), -1), {}, "(not scored at this step)");
    } else {
        for (std::size_t point = 0; point < sample.estimates.rows; ++point) {
            panel.values.push_back(sample.estimates.row(point).front());
        }
        panel.scale = {searches ? kind.metrics.front().title : "Cosine"};
    }
}

/// Colours the points by their labels, or by the head's predictions, errors or confidence.
void colour_by_answers(Panel& panel, const std::string& key, const store::RunRecord& run, const Sample& sample) {
    const analysis::TaskKind& kind = store::kind_of(run.configuration.task);
    const spec::Labels labels{sample.labels, sample.targets};
    const spec::Labels predictions{sample.predictions, sample.estimates};
    Scatter& scatter = panel.scatter;
    if (run.configuration.task.embedding && (key != "label" || kind.has(spec::Capability::documents))) {
        colour_by_comparison(panel, key, kind, sample);
    } else if (!key.starts_with("label") && predictions.empty()) {
        colour_by_class(scatter, std::vector(sample.examples.size(), -1), {}, "(no trained head)");
    } else if (kind.has(spec::Capability::numeric_labels)) {
        colour_by_score(panel, key, sample);
    } else if (key.starts_with(label_prefix)) {
        const std::size_t label = position_of_label(key, sample.label_names);
        colour_by_test(scatter, "Without it", sample.label_names[label],
                       [&](std::size_t point) { return sample.targets.row(point)[label] > 0; });
    } else if (key.starts_with(probability_prefix)) {
        const std::size_t output = position_of_label(key, sample.logit_names);
        const Matrix probabilities = kind.probabilities(sample.logits);
        for (std::size_t point = 0; point < probabilities.rows; ++point) {
            panel.values.push_back(probabilities.row(point)[output]);
        }
        panel.scale = {"Probability of " + sample.logit_names[output]};
    } else if (key == "error") {
        const bool unlabelled = std::ranges::count(sample.labels, -1) > 0;
        colour_by_test(scatter, unlabelled ? "Right or unlabelled" : "Right", "Wrong",
                       [&](std::size_t point) { return kind.error(labels, predictions, point) > 0; });
    } else if (key == "confidence") {
        panel.values = kind.confidences(sample.logits);
        panel.values.resize(sample.examples.size(), NAN);
        const std::size_t choices =
            kind.has(spec::Capability::class_predictions) ? std::max<std::size_t>(sample.logits.columns, 2) : 2;
        panel.scale = {"Confidence", 1.0 / static_cast<double>(choices), 1};
    } else if (kind.has(spec::Capability::label_sets)) {
        colour_by_set(panel, kind, key == "label" ? labels : predictions, sample.label_names);
    } else {
        colour_by_class(scatter, key == "label" ? sample.labels : sample.predictions, sample.label_names,
                        key == "label" ? "(no label)" : "(another class)");
        for (Key& own : scatter.keys) {
            own.colour = label_colour(run, own.label, own.colour);
        }
    }
}

/// Texts without labels take the colours of the compared model's final predictions, so that one can follow them from
/// the map before. Returns whether there are any.
bool colour_by_final_prediction(Scatter& scatter, const Source& source, VectorAddress address) {
    const store::RunRecord& run = source.record(address.run);
    address.step = source.contents->run(address.run).snapshot_at(last_step);
    const auto last = run.is_compared() && run.scores.empty() ? source.cache->outline(address) : nullptr;
    if (!last || last->set.prediction.size() != scatter.rows->size()) {
        return false;
    }
    std::vector<int> predictions(scatter.examples.size());
    std::ranges::transform(scatter.examples, predictions.begin(),
                           [&](std::size_t example) { return last->set.prediction.at(example); });
    std::vector<std::string> names = last->set.label_names;
    std::ranges::for_each(names, [](std::string& name) { name = "Predicted " + name; });
    colour_by_class(scatter, predictions, names, "(another class)");
    return true;
}

} // namespace

std::vector<Colouring> colourings(const std::vector<store::Row>& rows, const store::TaskSettings& task) {
    std::vector<Colouring> all{{"label", "Label"}, {"prediction", "Prediction"}, {"error", "Error"}};
    const analysis::TaskKind& kind = store::kind_of(task);
    if (task.embedding) {
        all = {all.front(),
               {"prediction", kind.has(spec::Capability::documents) ? kind.metrics.front().title : "Cosine"}};
    }
    if (kind.has(spec::Capability::probabilities)) {
        all.push_back({"confidence", "Confidence"});
    }
    all.push_back({"retention", "Neighbour retention"});
    if (task.label_noise > 0) {
        all.push_back({"flipped", "Flipped label"});
    }
    for (const auto& [prefix, title] : {std::pair(label_prefix, "Label "), {probability_prefix, "Probability of "}}) {
        for (const auto& name : kind.has(spec::Capability::label_sets) ? task.outputs : std::vector<std::string>()) {
            all.push_back({std::string(prefix) + name, title + name});
        }
    }
    for (const auto& [name, value] : rows.empty() ? std::map<std::string, std::string>() : rows.front().columns) {
        all.push_back({std::string(column_prefix) + name, "Column " + name});
    }
    return all;
}

void colour_points(Panel& panel, const std::string& key, const Source& source, const VectorAddress& address,
                   const Progress& progress) {
    Scatter& scatter = panel.scatter;
    if (key.starts_with(column_prefix)) {
        colour_by_column(panel, key.substr(column_prefix.size()));
    } else if (key == "flipped") {
        colour_by_test(scatter, "Label kept", "Label flipped", [&](std::size_t point) {
            return scatter.rows->at(scatter.examples[point]).true_label.has_value();
        });
    } else if (key == "retention") {
        colour_by_retention(panel, source, address, progress);
    } else if (key != "label" || !colour_by_final_prediction(scatter, source, address)) {
        std::vector<std::string> known;
        std::ranges::transform(colourings({}, source.record(address.run).configuration.task), std::back_inserter(known),
                               &Colouring::key);
        if (std::ranges::count(known, key) == 0) {
            throw InputError("{}", unknown_name_message("colouring", key, known));
        }
        colour_by_answers(panel, key, source.record(address.run), *source.cache->sample(address));
    }
}

} // namespace eigenscope::results
