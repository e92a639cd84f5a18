#include "core/results/recipes/later_runs.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::results {
namespace {

/// More columns than this would be too narrow to read.
constexpr int most_grown_columns = 6;

/// Each series that is shown, in the study's order, with its runs. The run from `leading_runs` comes first.
std::vector<Group> series_shown(const Contents& contents, const RunSelection& selection) {
    const std::vector<std::string> leading = leading_runs(contents, selection);
    std::vector<Group> all;
    for (std::size_t index = 0; const Group& group : groups_of(contents, selection)) {
        if (all.empty() || all.back().series != group.series) {
            all.push_back({.runs = {leading[index]}, .series = group.series});
        }
        std::ranges::copy(group.runs, std::back_inserter(all.back().runs));
        ++index;
    }
    return all;
}

void replace_run(FigureSpec& spec, const std::string& old_id, const std::string& new_id) {
    for (PanelSpec& panel : spec.panels) {
        panel.run = panel.run == old_id ? new_id : panel.run;
        panel.minus = panel.minus == old_id ? new_id : panel.minus;
    }
}

/// Copies the last method's panels for the run `id`. Returns whether there were panels to copy.
bool add_panes_of(FigureSpec& spec, const std::string& id) {
    const auto follows_study = [&](const PanelSpec& panel) {
        return stands_for_a_method(panel) && std::ranges::count(*spec.methods | std::views::values, panel.run) > 0;
    };
    const auto last = std::find_if(spec.panels.rbegin(), spec.panels.rend(), follows_study);
    if (last == spec.panels.rend()) {
        return false;
    }
    std::vector<PanelSpec> panels;
    for (const PanelSpec& panel : spec.panels) {
        panels.push_back(panel);
        if (panel.run == last->run && stands_for_a_method(panel)) {
            PanelSpec& copy = panels.emplace_back(panel);
            copy.run = id;
            // A title and a zoom belong to the other run.
            copy.title = {};
            copy.x_minimum = copy.x_maximum = copy.y_minimum = copy.y_maximum = {};
        }
    }
    const std::size_t added = panels.size() - spec.panels.size();
    if (added * spec.columns == spec.panels.size() && spec.columns < most_grown_columns) {
        // Each row got one new panel, so the method gets a column of its own.
        ++spec.columns;
    }
    spec.panels = std::move(panels);
    return true;
}

} // namespace

bool stands_for_a_method(const PanelSpec& panel) {
    return (panel.kind == "map" && panel.step != 0) || (panel.kind == "layers" && panel.minus.empty());
}

FigureSpec for_saving(const Contents& contents, FigureSpec spec) {
    const std::vector<Group> shown = series_shown(contents, spec.selection);
    const auto [study, condition] = locate(contents, spec.selection);
    for (const store::StudyRun& run : study.runs) {
        if (run.condition == condition && std::ranges::count(shown, run.series, &Group::series) == 0) {
            spec.selection.left_out.insert(run.series);
        }
    }
    if (spec.methods) {
        spec.methods->clear();
        for (const Group& series : shown) {
            const auto pane = std::ranges::find_if(spec.panels, [&](const PanelSpec& panel) {
                return stands_for_a_method(panel) && std::ranges::count(series.runs, panel.run) > 0;
            });
            (*spec.methods)[series.series] = pane != spec.panels.end() ? pane->run : "";
        }
    }
    return spec;
}

FigureSpec with_later_runs(const Contents& contents, FigureSpec spec) {
    locate(contents, spec.selection);
    for (const Group& series : spec.methods ? series_shown(contents, spec.selection) : std::vector<Group>()) {
        const std::string& leading = series.runs.front();
        const auto known = spec.methods->find(series.series);
        if (known == spec.methods->end()) {
            if (add_panes_of(spec, leading)) {
                spec.methods->emplace(series.series, leading);
            }
        } else if (!known->second.empty() && std::ranges::count(series.runs, known->second) == 0) {
            replace_run(spec, std::exchange(known->second, leading), leading);
        }
    }
    return spec;
}

} // namespace eigenscope::results
