#include "core/results/figures/colouring.hpp"

#include "core/analysis/measures/drift.hpp"
#include "core/analysis/stats/scores.hpp"
#include "core/base/strings.hpp"
#include "core/results/figures/label_colour.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

constexpr std::string_view column_prefix = "column:";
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
    // Taken from all rows, so that a value has one colour whichever rows a map shows.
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

void colour_by_retention(Panel& panel, const Source& source, const Place& place, const Progress& progress) {
    const auto sample = source.cache->sample(place);
    const std::optional<Place> reference = reference_of(place, source.record(place.run));
    auto before = reference ? source.cache->sample(*reference) : nullptr;
    if (before && before->examples != sample->examples) {
        // Between the first and the last step, "all rows" are the probe rows.
        before = source.cache->sample({reference->run, 0, place.split, place.pooling, place.layer});
    }
    if (!before || before->vectors.empty()) {
        colour_by_class(panel.scatter, std::vector(sample->examples.size(), -1), {}, "(nothing to compare with)");
        return;
    }
    panel.values = analysis::neighbour_retention(before->vectors, sample->vectors, progress);
    panel.scale = {"Neighbour retention"};
}

} // namespace

std::vector<Colouring> colourings(const std::vector<store::Row>& rows, bool has_noise) {
    std::vector<Colouring> all{{"label", "Label"},
                               {"prediction", "Prediction"},
                               {"error", "Error"},
                               {"confidence", "Confidence"},
                               {"retention", "Neighbour retention"}};
    if (has_noise) {
        all.push_back({"flipped", "Flipped label"});
    }
    for (const auto& [name, value] : rows.empty() ? std::map<std::string, std::string>() : rows.front().columns) {
        all.push_back({std::string(column_prefix) + name, "Column " + name});
    }
    return all;
}

void colour_points(Panel& panel, const std::string& key, const Source& source, const Place& place,
                   const Progress& progress) {
    const auto sample = source.cache->sample(place);
    Scatter& scatter = panel.scatter;
    const auto colour_by_label = [&](const std::vector<int>& labels, const std::string& none) {
        colour_by_class(scatter, labels, sample->label_names, none);
        for (Key& own : scatter.keys) {
            own.colour = label_colour(source.record(place.run), own.label, own.colour);
        }
    };
    if (key == "label") {
        colour_by_label(sample->labels, "(no label)");
    } else if (key.starts_with(column_prefix)) {
        colour_by_column(panel, key.substr(column_prefix.size()));
    } else if (key == "flipped") {
        colour_by_test(scatter, "Label kept", "Label flipped", [&](std::size_t point) {
            return scatter.rows->at(scatter.examples[point]).true_label.has_value();
        });
    } else if (key == "retention") {
        colour_by_retention(panel, source, place, progress);
    } else if (key != "prediction" && key != "error" && key != "confidence") {
        throw InputError("{}",
                         unknown_name_message("colouring", key,
                                              {"label", "prediction", "error", "confidence", "retention", "flipped"}));
    } else if (sample->predictions.empty()) {
        colour_by_class(scatter, std::vector(sample->examples.size(), -1), {}, "(no trained head)");
    } else if (key == "prediction") {
        colour_by_label(sample->predictions, "(another class)");
    } else if (key == "error") {
        colour_by_test(scatter, std::ranges::count(sample->labels, -1) > 0 ? "Right or unlabelled" : "Right", "Wrong",
                       [&](std::size_t point) {
                           return sample->labels[point] >= 0 && sample->predictions[point] != sample->labels[point];
                       });
    } else {
        panel.values = analysis::confidences(sample->logits);
        panel.values.resize(sample->examples.size(), NAN);
        panel.scale = {"Confidence", 1.0 / std::max<std::size_t>(sample->logits.columns, 2), 1};
    }
}

} // namespace eigenscope::results
