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
        cohort.key.label += source.record(cohort.runs.front()).is_lone_checkpoint() && first.step > 0 ? ""
                            : first.at_best_step ? ", best step"
                                                 : fmt::format(", step {}", first.step);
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

/// Returns the size of the largest change, or −1 if there is none.
double add_measured_cells(std::vector<Cell>& row, const std::vector<Cohort>& columns, const analysis::Measure& measure,
                          bool with_changes) {
    const double before = mean_series(columns.front()).y[0];
    double largest = -1;
    for (const Cohort& column : columns) {
        const Series mean = mean_series(column);
        row.push_back({.value = measure.shown(mean.y[0]),
                       .deviation = measure.shown(mean.spread[0]),
                       .count = column.runs.size() > 1 ? mean.runs[0] : 0,
                       .decimals = decimals_for(measure.shown(mean.y[0]) / 10),
                       .runs = column.runs});
        if (with_changes && &column != &columns.front()) {
            const double change = before != 0 ? 100 * (mean.y[0] - before) / std::abs(before) : store::undefined;
            row.push_back({.value = change, .decimals = 0, .runs = column.runs});
            largest = std::fmax(largest, std::abs(change));
        }
    }
    return largest;
}

} // namespace

Table measure_table(const Source& source, const PanelSpec& at, const Progress& progress) {
    const auto [columns, why_apart] = measured_columns(source, at, analysis::measures().front().name, progress);
    Table table{.name = "measures",
                .title = "Measures of collapse",
                .columns = {"Split", "Vectors", "Question", "Measure", "Better"},
                .label_columns = 5,
                .has_sections = true};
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
    // The first column is the pre-trained model's, or that of the file that stands for it.
    const bool has_changes = reference_of(first, source.record(first.run)).has_value();
    table.caption +=
        has_changes ? " Each change is from the first column, and the largest comes first under each question." : "";
    for (const Cohort& column : columns) {
        table.columns.push_back(column.key.label);
        table.columns.insert(table.columns.end(), has_changes && &column != &columns.front() ? 1 : 0, "Change (%)");
    }
    table.columns.emplace_back("Why it is blank");
    const VectorAddress last = at.address(columns.back().runs.front(), columns.back().values.front().step);
    constexpr std::array questions{std::pair(analysis::Basis::reference, "How much stayed?"),
                                   std::pair(analysis::Basis::spectrum, "Did it collapse?"),
                                   std::pair(analysis::Basis::vectors, "How is it spread?"),
                                   std::pair(analysis::Basis::classes, "Are classes apart?")};
    for (const auto& [basis, question] : questions) {
        std::multimap<double, std::vector<Cell>, std::greater<>> by_change;
        for (const analysis::Measure& measure : analysis::measures()) {
            if (measure.basis != basis) {
                continue;
            }
            constexpr std::array directions{"higher", "lower", "neither"};
            std::vector<Cell> row{{.words = first.split},
                                  {.words = vectors_name(first)},
                                  {.words = question},
                                  {.words = measure.label()},
                                  {.words = directions.at(static_cast<std::size_t>(measure.better))}};
            const double change = add_measured_cells(row, measured_columns(source, at, measure.name, progress).cohorts,
                                                     measure, has_changes);
            row.push_back({.words = std::isnan(row[row.size() - (has_changes && columns.size() > 1 ? 2 : 1)].value)
                                        ? why_blank(measure, source, last)
                                        : " "});
            by_change.emplace(change, std::move(row));
        }
        std::ranges::move(std::views::values(by_change), std::back_inserter(table.rows));
    }
    return table;
}

} // namespace eigenscope::results
