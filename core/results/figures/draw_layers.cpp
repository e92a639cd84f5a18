#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace eigenscope::results {
namespace {

/// A run's measure by layer. Either all layers use the study's probe rows, or all use the run's own.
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

/// The heat map's cells, row by row from layer 0. A cell is NaN if the run has no snapshot at its step.
std::vector<double> layer_cells(const std::vector<Values>& layers, const PanelSpec& spec,
                                const std::vector<int>& steps) {
    std::vector<double> cells;
    for (const Values& values : layers) {
        for (const int step : steps) {
            const auto found = std::ranges::find(values, step, &Value::x);
            cells.push_back(found != values.end() ? analysis::find_measure(spec.quantity).shown(found->number)
                                                  : store::undefined);
        }
    }
    if (spec.scaling == "change") {
        // The loop runs backwards, so that each row's first cell is the last to be overwritten.
        for (std::size_t cell = cells.size(); cell-- > 0;) {
            const double start = cells[cell - cell % steps.size()];
            cells[cell] = start != 0 ? 100 * (cells[cell] - start) / std::abs(start) : store::undefined;
        }
    } else if (spec.scaling != "raw") {
        throw InputError("{}", unknown_name_message("scaling", spec.scaling, {"raw", "change"}));
    }
    return cells;
}

struct HeatMap {
    std::vector<double> cells;
    std::string title;
    /// The number of probe rows, and whether they differ from the study's.
    std::size_t rows;
    bool other_rows;
};

/// The run's heat map, or with `all_seeds` the mean over the runs of its group that have the same snapshots and rows.
HeatMap heat_map_of(const Source& source, const PanelSpec& spec, const std::string& id, const std::vector<int>& steps,
                    const Progress& progress) {
    const std::vector<Values> layers = layers_of(source, spec, id, progress);
    HeatMap map{layer_cells(layers, spec, steps), run_label(*source.contents, source.selection, id), rows_of(layers),
                layers.back().other_rows > 0};
    const std::vector<Group> groups =
        spec.all_seeds ? groups_of(*source.contents, source.selection) : std::vector<Group>();
    const auto group =
        std::ranges::find_if(groups, [&](const Group& own) { return std::ranges::count(own.runs, id) > 0; });
    double seeds = 1;
    for (const std::string& other : group != groups.end() ? group->runs : std::vector<std::string>()) {
        if (other == id || source.contents->run(other).snapshots != source.contents->run(id).snapshots) {
            continue;
        }
        if (const std::vector<Values> own = layers_of(source, spec, other, progress); rows_of(own) == map.rows) {
            ++seeds;
            std::ranges::transform(map.cells, layer_cells(own, spec, steps), map.cells.begin(),
                                   [&](double mean, double cell) { return mean + (cell - mean) / seeds; });
            map.title = fmt::format("{}, {} seeds", group->key.label, seeds);
        }
    }
    return map;
}

/// A note on why some layers have no value at all, or an empty string if no layer is blank.
std::string blank_layers_note(const Panel& panel, const analysis::Measure& measure, const store::RunRecord& run) {
    std::set<std::string> reasons;
    const std::size_t steps = panel.x.categories.size();
    for (int layer = 0; layer < std::ssize(panel.y.categories); ++layer) {
        if (std::ranges::all_of(std::span(panel.values).subspan(layer * steps, steps),
                                [](double cell) { return std::isnan(cell); })) {
            const bool known = measure.basis == analysis::Basis::spectrum || (measure.recorded && !run.files.empty()) ||
                               layer == run.configuration.model.layers ||
                               std::ranges::count(run.configuration.stored_layers, layer) > 0;
            reasons.insert(known ? "the measure is undefined there, as when all rows have the same vector"
                                 : "their vectors are not kept, unless [storage] layers lists them");
        }
    }
    return reasons.empty() ? "" : "; blank layers: " + join({reasons.begin(), reasons.end()}, ", or ");
}

void widen(ColourScale& scale, const std::vector<double>& cells) {
    for (const double cell : cells) {
        if (std::isfinite(cell)) {
            scale.low = std::min(scale.low, cell);
            scale.high = std::max(scale.high, cell);
        }
    }
}

/// A layer with a tiny value at step 0 can grow by hundreds of per cent, while none can lose more than 100. The scale
/// therefore follows the losses, or the layer that the panel is about.
void centre_scale(Panel& panel, int layer, bool is_relative) {
    ColourScale& scale = *panel.scale;
    const std::size_t steps = panel.x.categories.size();
    double largest = 0;
    for (std::size_t cell = 0; cell < panel.values.size(); ++cell) {
        const double value = panel.values[cell];
        largest = std::fmax(largest, std::cmp_equal(cell / steps, layer) ? std::abs(value) : 0);
    }
    const double limit = largest > 0   ? 1.25 * largest
                         : is_relative ? std::clamp(-2 * scale.low, 25.0, 100.0)
                                       : INFINITY;
    const double end = std::min(std::max(scale.high, -scale.low), limit);
    scale = {scale.label, -end, end, true, end < std::max(scale.high, -scale.low)};
}

} // namespace

Panel draw_layers(const Source& source, const PanelSpec& spec, const Progress& progress) {
    const StoredRun& run = source.contents->run(spec.run);
    Panel panel{.kind = PanelKind::heat, .x = {.label = "Step"}, .y = {.label = "Layer"}};
    const std::string& title = analysis::find_measure(spec.quantity).title;
    const VectorAddress first = spec.address(spec.run, 0);
    const bool relative = spec.scaling == "change";
    const bool difference = !spec.minus.empty();
    ColourScale scale{relative ? fmt::format("% change in {} of {}", title, vectors_name(first))
                               : title + " of " + vectors_name(first),
                      INFINITY, -INFINITY, relative || difference};
    HeatMap map = heat_map_of(source, spec, spec.run, run.snapshots, progress);
    panel.title = map.title;
    panel.values = std::move(map.cells);
    if (map.other_rows) {
        panel.why_apart = "measured on different probe rows from the study's, and the vectors were not kept for "
                          "measuring again";
    }
    if (difference) {
        const HeatMap other = heat_map_of(source, spec, spec.minus, run.snapshots, progress);
        if (other.rows != map.rows && other.rows > 0 && map.rows > 0) {
            return {.message =
                        fmt::format("These runs were measured on {} and on {} probe rows, so they cannot be compared.",
                                    map.rows, other.rows)};
        }
        if (other.cells.size() != panel.values.size()) {
            throw InputError("the runs {} and {} have different numbers of layers", spec.run, spec.minus);
        }
        std::ranges::transform(panel.values, other.cells, panel.values.begin(), std::minus());
        panel.title += " − " + other.title;
        scale.label = relative ? "Difference (points)" : "Difference in " + title;
    }
    widen(scale, panel.values);
    if (scale.low > scale.high) {
        panel.values.clear();
        panel.message = run.snapshots.empty() || difference
                            ? "The heat map of layers and snapshots appears here once the run has begun."
                            : title + " does not apply to these rows, or their vectors were not stored.";
        return panel;
    }
    // All methods share one scale, so that a colour means the same value in maps side by side.
    for (const std::string& id :
         difference ? std::vector<std::string>() : leading_runs(*source.contents, source.selection)) {
        if (const HeatMap beside = heat_map_of(source, spec, id, source.contents->run(id).snapshots, progress);
            beside.rows == map.rows) {
            widen(scale, beside.cells);
        }
    }
    panel.scale = scale;
    for (const int step : run.snapshots) {
        panel.x.categories.push_back(std::to_string(step));
    }
    for (int layer = 0; layer <= run.record->configuration.model.layers; ++layer) {
        panel.y.categories.push_back(std::to_string(layer));
    }
    panel.note = rows_note(map.rows, run.record->configuration.model.hidden_size) +
                 blank_layers_note(panel, analysis::find_measure(spec.quantity), *run.record);
    if (scale.diverging) {
        centre_scale(panel, spec.layer, relative);
        panel.note += panel.scale->is_clipped ? fmt::format("; colours end at ±{:.3g}", panel.scale->high) : "";
    }
    return panel;
}

} // namespace eigenscope::results
