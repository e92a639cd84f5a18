#include "core/results/tables/measure_table.hpp"

#include "core/results/figures/draw.hpp"
#include "core/results/seeds.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

struct MeasuredColumn {
    std::string title;
    int step = -1;
    std::vector<std::string> runs;
};

/// Of each group, the seeds that have come furthest, so that a mean is of one step.
std::vector<MeasuredColumn> measured_columns(const Source& source, int step) {
    std::vector<MeasuredColumn> columns;
    for (const Group& group : groups_of(*source.contents, source.selection)) {
        MeasuredColumn column{group.key.label};
        for (const std::string& id : group.runs) {
            column.step = std::max(column.step, source.contents->run(id).snapshot_at(step));
        }
        std::ranges::copy_if(group.runs, std::back_inserter(column.runs),
                             [&](const auto& id) { return source.contents->run(id).snapshot_at(step) == column.step; });
        if (column.step < 0) {
            continue;
        }
        if (source.record(column.runs.front()).total_steps > 0) {
            if (columns.empty()) {
                columns.push_back({"Pre-trained", 0, {column.runs.front()}});
            }
            column.title += fmt::format(", step {}", column.step);
        }
        columns.push_back(std::move(column));
    }
    return columns;
}

int decimals_for(double value) {
    return std::isnormal(value) ? std::clamp(3 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 4) : 0;
}

} // namespace

Table measure_table(const Source& source, const PanelSpec& at, const Progress& progress) {
    const std::vector<MeasuredColumn> columns = measured_columns(source, at.step);
    Table table{.name = "measures", .title = "Measures of collapse", .columns = {"Measure"}};
    if (columns.empty()) {
        table.caption = "Every measure appears here once a ticked run has begun.";
        return table;
    }
    const Place first = at.place(columns.front().runs.front(), columns.front().step);
    table.caption = fmt::format("{} on the probe rows of {} ({}). Mean ± SD over seeds, with the number of runs in "
                                "brackets. A dash means that the measure does not apply, or that its vectors were not "
                                "stored.",
                                vectors_name(first), first.split,
                                rows_note(source.cache->outline(first)->probe.size(),
                                          source.record(first.run).configuration.model.hidden_size));
    if (source.record(first.run).provenance.contains("compared_with")) {
        table.caption += " The first file stands for the pre-trained model.";
    }
    for (const MeasuredColumn& column : columns) {
        table.columns.push_back(column.title);
    }
    for (const analysis::Measure& measure : analysis::measures()) {
        std::vector<Cell>& row = table.rows.emplace_back(1, Cell{.words = measure.title});
        for (const MeasuredColumn& column : columns) {
            std::vector<Trace> values(column.runs.size());
            std::ranges::transform(column.runs, values.begin(), [&](const std::string& id) {
                return Trace{
                    {0, source.cache->measure(at.place(id, column.step), source.record(id), measure, progress)}};
            });
            const Series mean = mean_series({}, values);
            row.push_back({.value = mean.y[0],
                           .deviation = mean.spread[0],
                           .count = column.runs.size() > 1 ? mean.runs[0] : 0,
                           .decimals = decimals_for(mean.y[0]),
                           .runs = column.runs});
        }
    }
    return table;
}

} // namespace eigenscope::results
