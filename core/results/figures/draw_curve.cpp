#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/names.hpp"
#include "core/results/quantities.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

Trace trace_of(const Source& source, const PanelSpec& spec, const Quantity& quantity, const std::string& id,
               const Progress& progress) {
    throw_if_cancelled(progress.stop);
    if (quantity.read) {
        return quantity.read(*source.cache->history(id), source.record(id), spec.place(id, 0).split);
    }
    Trace trace;
    for (const int step : source.contents->run(id).snapshots) {
        const Place place = spec.place(id, step);
        if (!source.cache->outline(place)->probe.empty()) {
            trace[step] =
                source.cache->measure(place, source.record(id), analysis::find_measure(quantity.key), progress);
        }
    }
    return trace;
}

bool has_values(const Trace& trace, const Quantity& quantity) {
    // A method without a penalty records zeros, which would only flatten the others' curves.
    return std::ranges::any_of(trace, [&](const auto& point) {
        return std::isfinite(point.second) && (point.second != 0 || quantity.key != "penalty");
    });
}

std::string scored_rows_note(const store::History& history, const store::RunRecord& run, const std::string& split) {
    const std::size_t all = run.configuration.task.splits.at(split).rows.count;
    std::size_t fewest = all;
    for (const store::SnapshotEvent& event : history.snapshots) {
        fewest = event.split == split && !event.scores.empty() ? std::min(fewest, event.scored_rows) : fewest;
    }
    return fewest < all ? fmt::format("n = {}; {} midway", all, fewest) : fmt::format("n = {}", all);
}

/// Says what the numbers rest on, going by one of the runs shown.
void describe_curve(Panel& panel, const Source& source, const PanelSpec& spec, const Quantity& quantity,
                    const std::string& id) {
    const store::RunRecord& run = source.record(id);
    const Place place = spec.place(id, 0);
    if (quantity.key == "score") {
        panel.y.label = fmt::format("{} on {} (%)", metric_title(run.configuration.task.metric), place.split);
        panel.note = scored_rows_note(*source.cache->history(id), run, place.split);
    } else if (quantity.origin == Quantity::Origin::probe_rows) {
        panel.y.label = fmt::format("{} of {}", quantity.title, vectors_name(place));
        panel.note = rows_note(source.cache->outline(place)->probe.size(), run.configuration.model.hidden_size);
    } else if (quantity.origin == Quantity::Origin::training_batches) {
        const auto history = source.cache->history(id);
        panel.note = fmt::format("rolling, n = {}", history->windows.empty() ? 0 : history->windows.back().cls.n);
    } else if (quantity.origin == Quantity::Origin::update && spec.smoothing > 0) {
        panel.note = fmt::format("smoothed {:.2g}", spec.smoothing);
    }
}

std::string empty_curve_message(const Quantity& quantity, bool trained) {
    if (!trained) {
        return quantity.title + " appears here once a ticked run trains.";
    }
    if (quantity.key == "penalty" || quantity.key == "gradient_ratio") {
        return "No run so far has a penalty.";
    }
    if (quantity.key == "memorisation") {
        return "Memorisation needs a task with label noise.";
    }
    return quantity.origin == Quantity::Origin::probe_rows
               ? quantity.title + " does not apply to these rows, or their vectors were not stored."
               : quantity.title + " has not been recorded yet.";
}

} // namespace

Panel draw_curve(const Source& source, const PanelSpec& spec, const Progress& progress) {
    const Quantity& quantity = find_quantity(spec.quantity);
    if (spec.smoothing < 0 || spec.smoothing >= 1) {
        throw InputError("smoothing must be from 0 to below 1, not {}", spec.smoothing);
    }
    Panel panel{.x = {.label = "Step", .whole = true, .minimum = 0}, .y = {.label = quantity.title}};
    bool trained = false;
    for (const Group& group : groups_of(*source.contents, source.selection)) {
        std::vector<Trace> traces;
        for (const std::string& id : group.runs) {
            if (const int step = source.record(id).non_finite_step; step > 0) {
                panel.stops.push_back(
                    {group.key, static_cast<double>(step), run_label(*source.contents, source.selection, id)});
            }
            trained = trained || !source.contents->run(id).snapshots.empty();
            if (Trace trace = trace_of(source, spec, quantity, id, progress); has_values(trace, quantity)) {
                if (traces.empty() && panel.series.empty()) {
                    describe_curve(panel, source, spec, quantity, id);
                }
                traces.push_back(std::move(trace));
            }
        }
        if (traces.empty()) {
            continue;
        }
        Series series = mean_series(group.key, traces);
        if (quantity.origin == Quantity::Origin::update && spec.smoothing > 0) {
            for (Trace& trace : traces) {
                trace = smoothed(trace, spec.smoothing);
            }
            std::vector<double> raw = std::move(series.y);
            series = mean_series(group.key, traces);
            series.raw = std::move(raw);
        }
        panel.series.push_back(std::move(series));
    }
    if (panel.series.empty()) {
        panel.message = empty_curve_message(quantity, trained);
        if (!panel.stops.empty() && quantity.key != "penalty") {
            panel.message = fmt::format("{} stopped at step {}: its loss or gradient was not finite.",
                                        panel.stops[0].run, panel.stops[0].x);
        }
    }
    return panel;
}

} // namespace eigenscope::results
