#include "core/results/recipes/layouts.hpp"

#include <algorithm>

namespace eigenscope::results {

FigureSpec map_layout(const Contents& contents, const RunSelection& selection, std::size_t most_groups) {
    std::vector<std::string> runs = leading_runs(contents, selection);
    runs.resize(std::min(runs.size(), most_groups));
    FigureSpec spec{.name = "maps", .selection = selection};
    if (runs.empty()) {
        return spec;
    }
    // A study's runs start in order, but the user may have paused the first.
    const auto begun = std::ranges::find_if(runs, [&](const auto& id) { return !contents.run(id).snapshots.empty(); });
    const store::RunRecord& reference = *contents.run(begun != runs.end() ? *begun : runs.front()).record;
    const bool trained = reference.total_steps > 0;
    spec.columns = runs.size() + (trained ? 1 : 0);
    for (const spec::Pooling each : spec::poolings) {
        if (each == spec::Pooling::mean && reference.origin.cls_only) {
            break;
        }
        const std::string pooling = spec::pooling_name(each);
        // An embedding model is used through one pooling alone.
        if (const auto& embedding = reference.configuration.task.embedding;
            embedding && embedding->pooling != pooling) {
            continue;
        }
        if (trained) {
            spec.panels.push_back({.kind = "map",
                                   .quantity = analysis::default_projection().name,
                                   .run = reference.id,
                                   .step = 0,
                                   .pooling = pooling});
        }
        for (const std::string& id : runs) {
            spec.panels.push_back(
                {.kind = "map", .quantity = analysis::default_projection().name, .run = id, .pooling = pooling});
        }
    }
    spec.columns = spec.columns == 1 ? spec.panels.size() : spec.columns;
    return spec;
}

FigureSpec before_and_after(const Contents& contents, const RunSelection& selection,
                            const std::vector<std::string>& runs) {
    FigureSpec spec{.name = "before-and-after", .selection = selection, .columns = 2};
    const auto add = [&](const std::string& id, int step) {
        spec.panels.push_back({.kind = "map",
                               .quantity = analysis::default_projection().name,
                               .run = id,
                               .step = step,
                               .all_rows = contents.run(id).record->is_compared()});
    };
    const std::vector<std::string> leading = leading_runs(contents, selection);
    if (leading.empty()) {
        return spec;
    }
    // A study's runs start in order, but the user may have paused the first.
    const auto begun =
        std::ranges::find_if(leading, [&](const auto& id) { return !contents.run(id).snapshots.empty(); });
    const store::RunRecord& first = *contents.run(begun != leading.end() ? *begun : leading.front()).record;
    if (first.total_steps > 0) {
        add(first.is_compared() && !runs.empty() ? runs.front() : first.id, 0);
    } else if (!first.origin.compared_with.empty()) {
        add(first.origin.compared_with, last_step);
    }
    for (const std::string& id : runs) {
        if (id != first.origin.compared_with) {
            add(id, last_step);
        }
    }
    return spec;
}

FigureSpec layer_layout(const Contents& contents, const RunSelection& selection, std::size_t most_groups) {
    FigureSpec spec{.name = "layers", .selection = selection, .columns = 3};
    for (const std::string& id : leading_runs(contents, selection)) {
        if (spec.panels.size() < most_groups) {
            spec.panels.push_back({.kind = "layers", .quantity = "rankme", .run = id});
            // Three maps across a page have room for the values of six snapshots each.
            spec.columns = contents.run(id).snapshots.size() > 6 ? 2 : spec.columns;
        }
    }
    return spec;
}

} // namespace eigenscope::results
