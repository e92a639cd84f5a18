#include "core/results/query/profiles.hpp"

#include "core/evaluation/evaluation.hpp"
#include "core/results/wording/names.hpp"

namespace eigenscope::results {

Panel layer_profiles(const Source& source, Query query, const Progress& progress) {
    const bool of_weights = query.quantity == weight_change;
    const analysis::QuantityInfo& quantity = of_weights
                                                 ? evaluation::find_evaluation("weights").quantity(query.quantity)
                                                 : analysis::find_measure(query.quantity);
    Panel panel{.x = {.label = "Layer", .whole = true},
                .y = {.label = of_weights
                                   ? quantity.label()
                                   : fmt::format("{}, {}", quantity.label(), spec::pooling_title(query.pooling))}};
    const std::vector<Group> groups = groups_of(*source.contents, source.selection);
    if (of_weights) {
        panel.y.minimum = 0;
        query = {.quantity = query.quantity, .step = last_step, .evaluation = "weights"};
    }
    const auto add_curve = [&](const Group& group, Query own) {
        Series curve{group.key};
        for (int layer = 0; layer <= source.record(group.runs.front()).configuration.model.layers; ++layer) {
            own.layer = of_weights ? top_layer : layer;
            own.variant = of_weights ? std::to_string(layer) : "";
            if (const auto cohorts = ask(source, {group}, own, progress).cohorts; !cohorts.empty()) {
                const Series mean = mean_series(cohorts.front());
                curve.x.push_back(layer);
                curve.y.push_back(quantity.shown(mean.y.front()));
                curve.spread.push_back(quantity.shown(mean.spread.front()));
            }
        }
        if (std::ranges::any_of(curve.y, [](double value) { return !std::isnan(value); })) {
            panel.series.push_back(std::move(curve));
        }
    };
    if (!groups.empty() && !of_weights && analysis::find_measure(query.quantity).basis != analysis::Basis::reference &&
        source.record(groups.front().runs.front()).total_steps > 0) {
        Query before = query;
        before.step = 0;
        add_curve({pretrained_key(), {groups.front().runs.front()}}, before);
    }
    std::ranges::for_each(groups, [&](const Group& group) { add_curve(group, query); });
    if (panel.series.empty()) {
        panel.message = of_weights ? "Weights are compared once a model of the base's architecture has been measured."
                                   : quantity.title + " has no values here yet, or does not apply to these rows.";
    }
    return panel;
}

} // namespace eigenscope::results
