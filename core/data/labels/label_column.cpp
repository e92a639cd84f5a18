#include "core/data/labels/label_column.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_lists.hpp"
#include "core/data/labels/label_markers.hpp"
#include "core/data/limits.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::data {

namespace {

using LabelCounts = std::map<std::string, std::size_t>;

LabelCounts count_labels(std::span<const LabelColumn::Value> values) {
    LabelCounts counts;
    for (const auto& value : values) {
        counts[value.label] += value.rows;
    }
    counts.erase("");
    return counts;
}

/// Whether the labels are many whole numbers with gaps between them, like ages or prices and unlike class indices.
bool looks_like_scores(const LabelCounts& counts) {
    std::vector<double> numbers;
    for (const auto& [label, count] : counts) {
        numbers.push_back(label_number(label).value_or(NAN));
    }
    return numbers.size() >= fewest_whole_scores &&
           std::ranges::none_of(numbers, [](double own) { return std::isnan(own); }) &&
           std::ranges::max(numbers) > static_cast<double>(numbers.size());
}

/// A class of one row is often a slip, such as a misspelling or a total.
void note_lone_labels(const LabelCounts& counts, std::vector<std::string>& notes) {
    constexpr std::size_t max_shown = 5;
    std::vector<std::string> lone;
    std::size_t rows = 0;
    for (const auto& [label, count] : counts) {
        rows += count;
        if (count == 1) {
            lone.push_back(excerpt(label));
        }
    }
    if (!lone.empty() && rows >= 2 * counts.size()) {
        const auto total = lone.size();
        lone.resize(std::min(total, max_shown));
        notes.push_back(fmt::format("{} only one row: {}{}.", counted(total, "class has", "classes have"), join(lone),
                                    total > max_shown ? ", …" : ""));
    }
}

} // namespace

LabelColumn::LabelColumn(std::string name, const ReadOptions& options)
    : name_(std::move(name)), options_(options), missing_(options.missing_labels), kept_(options.kept_labels) {}

bool LabelColumn::may_be_missing(std::string_view cell) const {
    const bool usual = is_possible_marker(cell) || cell == "[]";
    return missing_.find(cell) || (usual && !kept_.find(cell));
}

std::size_t LabelColumn::add(std::string_view cell, const std::function<std::string()>& place) {
    const auto [entry, added] = positions_.try_emplace(std::string(cell), values_.size());
    if (added) {
        values_.push_back({.cell = entry->first, .place = place(), .label = entry->first});
    }
    ++values_[entry->second].rows;
    // Allows twice the limit here, since a class may have several spellings.
    if (values_.size() > 2 * max_classes) {
        unwrap_lists();
        refuse_other_tasks();
        refuse_class_count();
    }
    return entry->second;
}

void LabelColumn::settle(std::vector<std::string>& notes) {
    unwrap_lists();
    clear_markers(notes);
    refuse_other_tasks();
    unify_spellings(notes);
    const auto counts = count_labels(values_);
    if (counts.size() > max_classes) {
        refuse_class_count();
    }
    note_lone_labels(counts, notes);
    if (!options_.labels_only && options_.kind_has(spec::Capability::class_labels) && looks_like_scores(counts)) {
        notes.push_back(fmt::format("Read {} different numbers as classes. If they are scores, {}.", counts.size(),
                                    asking_for_scores()));
    }
}

std::string LabelColumn::advice_on_marker(const Value& value) const {
    return is_possible_marker(value.cell) && !missing_.find(value.cell)
               ? fmt::format("If it is a class, {} {}", options_.asking(settings::keep_label),
                             quoted_text(plain_spelling(value.cell)))
               : "";
}

std::vector<std::string> LabelColumn::problems() const {
    std::vector<std::string> problems(values_.size());
    std::ranges::transform(values_, problems.begin(), [&](const Value& value) {
        const auto advice = value.label.empty() ? advice_on_marker(value) : "";
        return !value.label.empty()
                   ? ""
                   : fmt::format("{} has no label in '{}', as {} marks a missing one ({}){}{}; {}fill it in",
                                 value.place, name_, excerpt(value.cell), counted(value.rows, "row"),
                                 advice.empty() ? "" : ". ", advice, advice.empty() ? "" : "otherwise ");
    });
    return problems;
}

void LabelColumn::unwrap_lists() {
    for (auto& value : values_) {
        const auto items = bracketed_items(value.cell);
        if (items && items->size() <= 1) {
            value.label = items->empty() ? "" : stripped(items->front());
        } else if (items && !options_.whole_labels) {
            refuse_several(value);
        }
    }
}

void LabelColumn::clear_markers(std::vector<std::string>& notes) {
    std::vector<Value*> doubtful;
    std::vector<std::string> classes;
    for (auto& value : values_) {
        if (value.label.empty() || missing_.find(value.label)) {
            value.label.clear();
        } else if (is_possible_marker(value.label) && !kept_.find(value.label)) {
            doubtful.push_back(&value);
        } else {
            classes.push_back(value.label);
        }
    }
    for (auto* value : doubtful) {
        const auto marking = judge_marker(value->label, classes, name_.empty());
        if (marking == MarkerMeaning::missing) {
            value->label.clear();
        } else if (marking == MarkerMeaning::likely_class) {
            notes.push_back(fmt::format("Read {} as a class, in {}. If it marks a missing label, {} {}.",
                                        excerpt(value->label), counted(value->rows, "row"),
                                        options_.asking(settings::missing_label),
                                        quoted_text(plain_spelling(value->label))));
        }
    }
}

void LabelColumn::refuse_other_tasks() const {
    if (options_.whole_labels) {
        return;
    }
    std::vector<std::string> labels(values_.size());
    std::ranges::transform(values_, labels.begin(), &Value::label);
    if (const auto joined = find_joined_labels(labels)) {
        refuse_several(values_[*joined]);
    }
    if (const auto fraction = std::ranges::find_if(values_, is_fraction, &Value::label); fraction != values_.end()) {
        const bool may_be_sets = fraction->cell.find(',') != std::string::npos && !has_decimal_commas(labels);
        throw InputError("its labels are continuous{}: {}. {}{}",
                         may_be_sets ? ", or multi-label if commas separate them" : "", where(*fraction),
                         options_.labels_only ? "Bin the values into named classes"
                         : may_be_sets        ? fmt::format("To predict them, {} or {}",
                                                            options_.asking(spec::Capability::numeric_labels),
                                                            options_.spelled(spec::Capability::label_sets))
                                              : "To predict them, " + options_.asking(spec::Capability::numeric_labels),
                         name_.empty() ? "" : ", or choose another column with " + options_.spelled(settings::label));
    }
}

void LabelColumn::unify_spellings(std::vector<std::string>& notes) {
    const auto counts = count_labels(values_);
    // Among equally common spellings, the one that sorts last wins, which is the lower-case one.
    std::map<std::string, std::string> commonest;
    for (const auto& [spelling, count] : counts) {
        auto& best = commonest.try_emplace(label_key(spelling), spelling).first->second;
        best = count >= counts.at(best) ? spelling : best;
    }
    constexpr std::size_t max_noted = 10;
    std::map<std::string, std::string> changes;
    for (const auto& [spelling, count] : counts) {
        const auto name = plain_spelling(commonest[label_key(spelling)]);
        if (name != spelling && changes.try_emplace(spelling, name).second && changes.size() <= max_noted) {
            notes.push_back(
                fmt::format("Read the label {} as {} in {}.", excerpt(spelling), excerpt(name), counted(count, "row")));
        }
    }
    if (changes.size() > max_noted) {
        notes.push_back(fmt::format("Unified {}.", counted(changes.size() - max_noted, "more spelling")));
    }
    for (auto& value : values_) {
        if (const auto change = changes.find(value.label); change != changes.end()) {
            value.label = change->second;
        }
    }
}

void LabelColumn::refuse_several(const Value& value) const {
    const auto could_be_score = [](const Value& own) {
        const auto readings = readings_of(own.label);
        return own.label.empty() || readings.by_point || readings.by_comma;
    };
    const bool may_be_scores = !options_.labels_only && std::ranges::all_of(values_, could_be_score);
    throw InputError(
        "it is multi-label: {}. {}, or {} to make a class of each combination{}", where(value),
        options_.labels_only ? "Keep one label a row"
                             : "To predict sets of labels, " + options_.asking(spec::Capability::label_sets),
        options_.asking(settings::whole_labels),
        may_be_scores ? ". If each cell is one number, " + options_.asking(spec::Capability::numeric_labels) : "");
}

std::string LabelColumn::asking_for_scores() const {
    // Unless this column has a well-known name, regression would choose another column that holds fractions.
    const bool is_found = options_.label || name_.empty() || is_known_name(name_);
    return options_.asking(spec::Capability::numeric_labels) +
           (is_found ? "" : fmt::format(" and {} {}", options_.spelled(settings::named_label), quoted_text(name_)));
}

void LabelColumn::refuse_class_count() const {
    throw InputError("it has more classes{} than the limit of {}; merge or leave out the rare ones{}{}",
                     name_.empty() ? "" : fmt::format(" in '{}'", name_), max_classes,
                     name_.empty() ? "" : ", or choose another column with " + options_.spelled(settings::label),
                     !options_.labels_only && label_number(values_.back().label)
                         ? ". If they are scores, " + asking_for_scores()
                         : "");
}

std::string LabelColumn::where(const Value& value) const {
    return fmt::format("{} has {}{}", value.place, excerpt(value.cell),
                       name_.empty() ? "" : fmt::format(" in '{}'", name_));
}

} // namespace eigenscope::data
