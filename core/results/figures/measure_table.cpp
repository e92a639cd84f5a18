#include "core/results/figures/measure_table.hpp"

#include "core/results/statistics/comparisons.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

/// One measure's values for the pre-trained model and then each cohort. All measures use the same snapshots, and so get
/// the same columns.
QueryResult measured_columns(const Source& source, const PanelSpec& at, const std::string& measure,
                             const Progress& progress) {
    Query query = at.query(measure);
    query.step = at.step;
    QueryResult answer = ask(source, groups_of(*source.contents, source.selection), query, progress);
    if (answer.cohorts.empty() || source.record(answer.cohorts.front().runs.front()).total_steps == 0) {
        return answer;
    }
    for (Cohort& cohort : answer.cohorts) {
        const Values& first = cohort.values.front();
        cohort.key.label += first.at_best_step ? ", best step" : fmt::format(", step {}", first.step);
    }
    const std::string witness = answer.cohorts.front().runs.front();
    query.step = 0;
    query.own_rows = answer.cohorts.front().values.front().other_rows > 0;
    if (Values before = values_of(*source.cache, source.member(witness), query, progress); !before.empty()) {
        answer.cohorts.insert(answer.cohorts.begin(), {{"Pre-trained"}, {witness}, {std::move(before)}});
    }
    return answer;
}

/// Why a measure has no value on these rows.
std::string why_blank(const analysis::Measure& measure, const Source& source, const VectorAddress& address) {
    if (measure.basis == analysis::Basis::spectrum) {
        return "too few rows or dimensions";
    }
    const auto sample = source.cache->sample(address);
    if (sample->vectors.empty()) {
        return "the vectors were not stored; see [storage]";
    }
    if (measure.basis != analysis::Basis::classes) {
        return measure.basis == analysis::Basis::reference ? "there are no earlier vectors to compare "
                                                             "with"
                                                           : "all rows have the same vector";
    }
    if (!source.member(address.run).kind().has(spec::Capability::class_labels)) {
        return "it needs classes, and the task is " + source.member(address.run).kind().name;
    }
    const std::set classes(sample->labels.begin(), sample->labels.end());
    return classes.size() < 2                             ? "it needs two classes"
           : sample->logits.empty() && classes.size() > 2 ? "no trained head, or the classes' means coincide"
                                                          : "not defined for these classes";
}

} // namespace

Table measure_table(const Source& source, const PanelSpec& at, const Progress& progress) {
    const auto [columns, why_apart] = measured_columns(source, at, analysis::measures().front().name, progress);
    Table table{.name = "measures",
                .title = "Measures of collapse",
                .columns = {"Split", "Vectors", "Measure", "Better"},
                .label_columns = 4};
    if (columns.empty()) {
        table.caption = "Every measure appears here once a ticked run has begun.";
        return table;
    }
    const VectorAddress first = at.address(columns.front().runs.front(), 0);
    table.caption = fmt::format(
        "{} on the probe rows of {} ({}). Mean ± SD over seeds, with the number of runs in "
        "brackets.",
        vectors_name(first), first.split,
        rows_note(columns.front().values.front().front().n, source.record(first.run).configuration.model.hidden_size));
    if (!source.record(first.run).origin.compared_with.empty()) {
        table.caption += " The first file stands for the pre-trained model.";
    }
    table.caption += why_apart.empty() ? "" : " There are " + why_apart + '.';
    for (const Cohort& column : columns) {
        table.columns.push_back(column.key.label);
    }
    table.columns.emplace_back("Why it is blank");
    const VectorAddress last = at.address(columns.back().runs.front(), columns.back().values.front().step);
    for (const analysis::Measure& measure : analysis::measures()) {
        constexpr std::array directions{"higher", "lower", "neither"};
        std::vector<Cell>& row = table.rows.emplace_back(
            std::vector<Cell>{{.words = first.split},
                              {.words = vectors_name(first)},
                              {.words = measure.label()},
                              {.words = directions.at(static_cast<std::size_t>(measure.better))}});
        for (const Cohort& column : measured_columns(source, at, measure.name, progress).cohorts) {
            const Series mean = mean_series(column);
            row.push_back({.value = measure.shown(mean.y[0]),
                           .deviation = measure.shown(mean.spread[0]),
                           .count = column.runs.size() > 1 ? mean.runs[0] : 0,
                           .decimals = decimals_for(measure.shown(mean.y[0]) / 10),
                           .runs = column.runs});
        }
        row.push_back({.words = std::isnan(row.back().value) ? why_blank(measure, source, last) : " "});
    }
    return table;
}

} // namespace eigenscope::results
