#include "widgets/explore/draw.hpp"

#include "core/base/strings.hpp"
#include "widgets/robustness/robustness_maps.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

Panel draw_named_summary(const Source& source, const PanelRecipe& recipe) {
    const store::StudyRecord& study = locate(*source.contents, {source.scope.study}).first;
    for (const study::Plot& plot : study::results_of(source.library->workspace(), study).plots) {
        if (plot.name == recipe.quantity) {
            Panel panel = draw_summary(study, plot);
            std::erase_if(panel.series,
                          [&](const Series& own) { return source.scope.left_out.contains(own.key.label); });
            return panel;
        }
    }
    return {.message = fmt::format("The study has no results for '{}' yet.", recipe.quantity)};
}

Panel draw_kind(const Source& source, const PanelRecipe& recipe, const Progress& progress, const Preview& preview) {
    if (recipe.kind == "curve") {
        return draw_curve(source, recipe, progress);
    }
    if (recipe.kind == "spectrum") {
        return draw_spectrum(source, recipe);
    }
    if (recipe.kind == "layers") {
        return draw_layers(source, recipe, progress);
    }
    if (recipe.kind == "map" && recipe.split.find(split_joiner) != std::string::npos) {
        return draw_joint_map(source, recipe, progress);
    }
    if (recipe.kind == "map") {
        return recipe.colour_by == "cluster" ? draw_cluster_map(source, recipe, progress, preview)
                                             : draw_map(source, recipe, progress, preview);
    }
    if (recipe.kind == "summary") {
        return draw_named_summary(source, recipe);
    }
    throw InputError("{}",
                     unknown_name_message("panel", recipe.kind, {"curve", "spectrum", "layers", "map", "summary"}));
}

} // namespace

std::string vectors_name(const Place& place) {
    const std::string pooling = place.pooling == "cls" ? "[CLS]" : "[MEAN]";
    return place.layer == top_layer ? pooling : fmt::format("{}, layer {}", pooling, place.layer);
}

std::string rows_note(std::size_t rows, std::size_t dimensions) {
    return rows < dimensions ? fmt::format("n = {} < d = {}", rows, dimensions) : fmt::format("n = {}", rows);
}

Panel draw_summary(const store::StudyRecord& study, const study::Plot& plot) {
    Panel panel{.kind = plot.categories.empty() ? PanelKind::curves : PanelKind::bars,
                .title = plot.subject,
                .note = plot.title,
                .x = {.label = plot.x_label, .categories = plot.categories},
                .y = {.label = plot.y_label}};
    if (plot.x_label == "Step") {
        panel.x.whole = true;
        panel.x.minimum = 0;
    }
    // Lines that are not all the study's series, such as retrained heads, take the colours in turn.
    const bool of_the_study = std::ranges::all_of(plot.series, [&](const study::PlotSeries& series) {
        return series_colour(study, series.label) != Key::neutral;
    });
    for (const study::PlotSeries& series : plot.series) {
        const int colour = of_the_study ? series_colour(study, series.label) : static_cast<int>(panel.series.size());
        panel.series.push_back({{series.label, colour}, series.x, series.y, series.spread});
    }
    return panel;
}

Panel draw_panel(const Source& source, const PanelRecipe& recipe, const Progress& progress, const Preview& preview) {
    Panel panel = draw_kind(source, recipe, progress, preview);
    panel.title = recipe.title.value_or(panel.title);
    panel.x.label = recipe.x_label.value_or(panel.x.label);
    panel.y.label = recipe.y_label.value_or(panel.y.label);
    panel.y.log = recipe.log && !panel.series.empty();
    panel.x.minimum = recipe.x_minimum ? recipe.x_minimum : panel.x.minimum;
    panel.x.maximum = recipe.x_maximum;
    panel.y.minimum = recipe.y_minimum;
    panel.y.maximum = recipe.y_maximum;
    return panel;
}

Figure draw_figure(Source source, const Recipe& recipe, const Progress& progress) {
    source.scope = recipe.scope;
    locate(*source.contents, source.scope);
    const auto relabel = [&](Key& key) {
        key.label = recipe.labels.contains(key.label) ? recipe.labels.at(key.label) : key.label;
    };
    Figure figure{.columns = recipe.columns};
    for (const PanelRecipe& own : recipe.panels) {
        Panel panel = draw_panel(source, own, progress);
        std::ranges::for_each(panel.series, relabel, &Series::key);
        std::ranges::for_each(panel.scatter.keys, relabel);
        figure.panels.push_back(std::make_shared<Panel>(std::move(panel)));
    }
    return figure;
}

} // namespace eigenscope::widgets
