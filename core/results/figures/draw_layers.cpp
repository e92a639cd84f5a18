#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

/// A run's measure by layer, all on the study's probe rows or all on its own.
std::vector<Values> layers_of(const Source& source, const PanelSpec& spec, const std::string& id,
                              const Progress& progress) {
    const Member member = source.member(id);
    Query query = spec.query(analysis::find_measure(spec.quantity).name);
    std::vector<Values> layers;
    while (std::ssize(layers) <= member.run().configuration.model.layers) {
        query.layer = static_cast<int>(layers.size());
        if (layers.emplace_back(values_of(*source.cache, member, query, progress)).other_rows > 0 && !query.own_rows) {
            query.own_rows = true;
            layers.clear();
        }
    }
    return layers;
}

std::size_t rows_of(const std::vector<Values>& layers) {
    return layers.back().empty() ? 0 : layers.back().front().n;
}

/// Row by row from layer 0. NaN where the run has no snapshot at that step.
std::vector<double> layer_cells(const std::vector<Values>& layers, const PanelSpec& spec,
                                const std::vector<int>& steps) {
    std::vector<double> cells;
    for (const Values& values : layers) {
        for (const int step : steps) {
            const auto found = std::ranges::find(values, step, &Value::x);
            cells.push_back(found != values.end() ? found->number : store::undefined);
        }
    }
    if (spec.scaling == "change") {
        // Backwards, so that each row's first cell is the last to be overwritten.
        for (std::size_t cell = cells.size(); cell-- > 0;) {
            const double start = cells[cell - cell % steps.size()];
            cells[cell] = start != 0 ? 100 * (cells[cell] - start) / std::abs(start) : store::undefined;
        }
    } else if (spec.scaling != "raw") {
        throw InputError("{}", unknown_name_message("scaling", spec.scaling, {"raw", "change"}));
    }
    return cells;
}

void widen(ColourScale& scale, const std::vector<double>& cells) {
    for (const double cell : cells) {
        if (std::isfinite(cell)) {
            scale.low = std::min(scale.low, scale.diverging ? -std::abs(cell) : cell);
            scale.high = std::max(scale.high, scale.diverging ? std::abs(cell) : cell);
        }
    }
}

} // namespace

Panel draw_layers(const Source& source, const PanelSpec& spec, const Progress& progress) {
    const StoredRun& run = source.contents->run(spec.run);
    Panel panel{.kind = PanelKind::heat,
                .title = run_label(*source.contents, source.selection, spec.run),
                .x = {.label = "Step"},
                .y = {.label = "Layer"}};
    const std::string& title = analysis::find_measure(spec.quantity).title;
    const Place first = spec.place(spec.run, 0);
    const bool relative = spec.scaling == "change";
    const bool difference = !spec.minus.empty();
    ColourScale scale{relative ? "Change in " + title + " (%)" : title + " of " + vectors_name(first), INFINITY,
                      -INFINITY, relative || difference};
    const std::vector<Values> layers = layers_of(source, spec, spec.run, progress);
    panel.values = layer_cells(layers, spec, run.snapshots);
    if (layers.back().other_rows > 0) {
        panel.why_apart = "measured on other probe rows than the study's, without the vectors to measure again";
    }
    if (difference) {
        const std::vector<Values> subtracted = layers_of(source, spec, spec.minus, progress);
        if (rows_of(subtracted) != rows_of(layers) && rows_of(subtracted) > 0 && rows_of(layers) > 0) {
            return {.message =
                        fmt::format("These runs were measured on {} and on {} probe rows, so they do not compare.",
                                    rows_of(layers), rows_of(subtracted))};
        }
        const std::vector<double> other = layer_cells(subtracted, spec, run.snapshots);
        if (other.size() != panel.values.size()) {
            throw InputError("the runs {} and {} have different numbers of layers", spec.run, spec.minus);
        }
        std::ranges::transform(panel.values, other, panel.values.begin(), std::minus());
        panel.title += " − " + run_label(*source.contents, source.selection, spec.minus);
        scale.label = relative ? "Difference (points)" : "Difference in " + title;
    }
    widen(scale, panel.values);
    if (scale.low > scale.high) {
        panel.values.clear();
        panel.message = run.snapshots.empty() || difference
                            ? "Each layer at each snapshot appears here once the run has begun."
                            : title + " does not apply to these rows, or their vectors were not stored.";
        return panel;
    }
    // One scale for all methods, so that the same colour is the same value in maps side by side.
    for (const std::string& id :
         difference ? std::vector<std::string>() : leading_runs(*source.contents, source.selection)) {
        if (const std::vector<Values> beside = layers_of(source, spec, id, progress);
            rows_of(beside) == rows_of(layers)) {
            widen(scale, layer_cells(beside, spec, source.contents->run(id).snapshots));
        }
    }
    panel.scale = scale;
    for (const int step : run.snapshots) {
        panel.x.categories.push_back(std::to_string(step));
    }
    for (int layer = 0; layer <= run.record->configuration.model.layers; ++layer) {
        panel.y.categories.push_back(std::to_string(layer));
    }
    panel.note = rows_note(rows_of(layers), run.record->configuration.model.hidden_size);
    return panel;
}

} // namespace eigenscope::results
