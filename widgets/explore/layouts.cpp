#include "widgets/explore/layouts.hpp"

#include <algorithm>

namespace eigenscope::widgets {

Recipe map_layout(const Contents& contents, const Scope& scope, std::size_t most_groups) {
    std::vector<std::string> runs = leading_runs(contents, scope);
    runs.resize(std::min(runs.size(), most_groups));
    Recipe recipe{.name = "maps", .scope = scope};
    if (runs.empty()) {
        return recipe;
    }
    // A study's runs start in order, but the user may have paused the first.
    const auto begun = std::ranges::find_if(runs, [&](const auto& id) { return !contents.run(id).snapshots.empty(); });
    const store::RunRecord& reference = *contents.run(begun != runs.end() ? *begun : runs.front()).record;
    const bool trained = reference.total_steps > 0;
    recipe.columns = runs.size() + (trained ? 1 : 0);
    for (const std::string pooling : {"cls", "mean"}) {
        if (pooling == "mean" && reference.provenance.contains("cls_only")) {
            break;
        }
        if (trained) {
            recipe.panels.push_back(
                {.kind = "map", .quantity = "tsne", .run = reference.id, .step = 0, .pooling = pooling});
        }
        for (const std::string& id : runs) {
            recipe.panels.push_back({.kind = "map", .quantity = "tsne", .run = id, .pooling = pooling});
        }
    }
    recipe.columns = recipe.columns == 1 ? recipe.panels.size() : recipe.columns;
    return recipe;
}

Recipe layer_layout(const Contents& contents, const Scope& scope, std::size_t most_groups) {
    Recipe recipe{.name = "layers", .scope = scope, .columns = 3};
    for (const std::string& id : leading_runs(contents, scope)) {
        if (recipe.panels.size() < most_groups) {
            recipe.panels.push_back({.kind = "layers", .quantity = "rankme", .run = id});
        }
    }
    return recipe;
}

} // namespace eigenscope::widgets
