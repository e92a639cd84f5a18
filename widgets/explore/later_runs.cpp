#include "widgets/explore/later_runs.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::widgets {
namespace {

/// More columns than this would be too narrow to read.
constexpr int most_grown_columns = 6;

/// In the study's order, each series that is shown with its runs, of which the leading one is first.
std::vector<Group> series_shown(const Contents& contents, const Scope& scope) {
    const std::vector<std::string> leading = leading_runs(contents, scope);
    std::vector<Group> all;
    for (std::size_t index = 0; const Group& group : groups_of(contents, scope)) {
        if (all.empty() || all.back().series != group.series) {
            all.push_back({.runs = {leading[index]}, .series = group.series});
        }
        std::ranges::copy(group.runs, std::back_inserter(all.back().runs));
        ++index;
    }
    return all;
}

void replace_run(Recipe& recipe, const std::string& old_id, const std::string& new_id) {
    for (PanelRecipe& panel : recipe.panels) {
        panel.run = panel.run == old_id ? new_id : panel.run;
        panel.minus = panel.minus == old_id ? new_id : panel.minus;
    }
}

/// Returns whether there were panes to copy.
bool add_panes_of(Recipe& recipe, const std::string& id) {
    const auto follows_study = [&](const PanelRecipe& panel) {
        return stands_for_a_method(panel) && std::ranges::count(*recipe.methods | std::views::values, panel.run) > 0;
    };
    const auto last = std::find_if(recipe.panels.rbegin(), recipe.panels.rend(), follows_study);
    if (last == recipe.panels.rend()) {
        return false;
    }
    std::vector<PanelRecipe> panels;
    for (const PanelRecipe& panel : recipe.panels) {
        panels.push_back(panel);
        if (panel.run == last->run && stands_for_a_method(panel)) {
            PanelRecipe& copy = panels.emplace_back(panel);
            copy.run = id;
            // A title and a zoom belong to the other run.
            copy.title = {};
            copy.x_minimum = copy.x_maximum = copy.y_minimum = copy.y_maximum = {};
        }
    }
    const std::size_t added = panels.size() - recipe.panels.size();
    if (added * recipe.columns == recipe.panels.size() && recipe.columns < most_grown_columns) {
        // One for each row, so the method is a column of its own.
        ++recipe.columns;
    }
    recipe.panels = std::move(panels);
    return true;
}

} // namespace

bool stands_for_a_method(const PanelRecipe& panel) {
    return (panel.kind == "map" && panel.step != 0) || (panel.kind == "layers" && panel.minus.empty());
}

Recipe for_saving(const Contents& contents, Recipe recipe) {
    const std::vector<Group> shown = series_shown(contents, recipe.scope);
    const auto [study, condition] = locate(contents, recipe.scope);
    for (const store::StudyRun& run : study.runs) {
        if (run.condition == condition && std::ranges::count(shown, run.series, &Group::series) == 0) {
            recipe.scope.left_out.insert(run.series);
        }
    }
    if (recipe.methods) {
        recipe.methods->clear();
        for (const Group& series : shown) {
            const auto pane = std::ranges::find_if(recipe.panels, [&](const PanelRecipe& panel) {
                return stands_for_a_method(panel) && std::ranges::count(series.runs, panel.run) > 0;
            });
            (*recipe.methods)[series.series] = pane != recipe.panels.end() ? pane->run : "";
        }
    }
    return recipe;
}

Recipe with_later_runs(const Contents& contents, Recipe recipe) {
    locate(contents, recipe.scope);
    for (const Group& series : recipe.methods ? series_shown(contents, recipe.scope) : std::vector<Group>()) {
        const std::string& leading = series.runs.front();
        const auto known = recipe.methods->find(series.series);
        if (known == recipe.methods->end()) {
            if (add_panes_of(recipe, leading)) {
                recipe.methods->emplace(series.series, leading);
            }
        } else if (!known->second.empty() && std::ranges::count(series.runs, known->second) == 0) {
            replace_run(recipe, std::exchange(known->second, leading), leading);
        }
    }
    return recipe;
}

} // namespace eigenscope::widgets
