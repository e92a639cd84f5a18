#include "widgets/pages/maps_page.hpp"

#include "core/base/random.hpp"
#include "core/results/recipes/layouts.hpp"
#include "widgets/pages/examples_pane.hpp"
#include "widgets/pages/map_controls.hpp"
#include "widgets/pages/map_inspector.hpp"
#include "widgets/pages/options.hpp"
#include "widgets/pages/pane_settings.hpp"

#include <QButtonGroup>
#include <QSettings>
#include <QShortcut>

namespace eigenscope::widgets {
namespace {

constexpr std::size_t most_default_groups = 3;

/// Panes name runs, so they are remembered for each workspace, study and condition.
QString maps_settings_key(const ViewState& state, const results::RunSelection& selection) {
    const std::string place = state.workspace().path().string() + '\n' + selection.study + '\n' + selection.condition;
    return qt(fmt::format("layout/maps/{:016x}", derive_seed(0, place)));
}

MapView& map_view_of(PanelCard& card) {
    return *qobject_cast<MapView*>(&card.view());
}

} // namespace

MapsPage::MapsPage(ViewState& state)
    : PanelPage(state, "maps"), controls_(new MapControls),
      examples_(new ExamplesPane(state, [this](const results::PanelSpec& map,
                                               std::int64_t example) { inspector_->show_example(map, example); })),
      inspector_(new MapInspector(state)), after_(new Chooser("map_run", {}, [this](const std::string& run) {
          picked_run_ = run;
          grid_->setChecked(false);
          reset_panes();
      })) {
    after_->setMaximumWidth(200);
    add_control("Show", after_);
    grid_ = make_text_tool("map_grid", "table", "Grid", [this] { reset_panes(); });
    grid_->setToolTip("Show several methods at once, with [CLS] above [MEAN]");
    grid_->setCheckable(true);
    add_control({}, grid_);
    add_control({}, controls_);
    connect(controls_, &MapControls::changed, this, [this] {
        apply_shared();
        remember();
    });
    add_selection_tools();
    add_pane_controls();
    add_below(examples_);
    add_beside(inspector_);
    connect(&state, &ViewState::changed, this, [this] { follow_runs(); });
    follow_runs();
}

void MapsPage::add_selection_tools() {
    auto* group = new QButtonGroup(this);
    const auto add = [&](const QString& name, const QString& tip, MapView::Tool tool) {
        QToolButton* button = make_tool(name, name, tip, [this, tool] {
            tool_ = tool;
            apply_shared();
        });
        button->setCheckable(true);
        button->setChecked(tool == tool_);
        group->addButton(button);
        add_control(group->buttons().size() == 1 ? " " : "", button);
    };
    add("lasso", "Select with a lasso. Hold Shift to add to the selection, or Ctrl to remove from it.",
        MapView::Tool::lasso);
    add("box", "Select with a box. Hold Shift to add to the selection, or Ctrl to remove from it.", MapView::Tool::box);
    add("pan", "Pan. The right button always pans, the wheel zooms, and a double click resets.", MapView::Tool::pan);
}

void MapsPage::add_pane_controls() {
    add_control(" ", make_tool("add_pane", "add", "Add a pane", [this] {
                    if (const store::RunRecord* run = state().first_run()) {
                        arranged_ = true;
                        add_pane({.run = run->id});
                        set_columns(std::ceil(std::sqrt(2.0 * cards().size() - 1)));
                        remember();
                    }
                }));
    add_control({}, make_tool("reset_panes", "reset", "Reset the panes to show the ticked runs", [this] {
                    clear_cards();
                    reset_panes();
                }));
    cancel_ = make_tool("cancel_maps", "stop", "Cancel the maps in progress (Esc)", [this] {
        for (PanelCard* card : cards()) {
            card->cancel();
        }
    });
    cancel_->setEnabled(false);
    add_control({}, cancel_);
    new QShortcut(QKeySequence::Cancel, this, [this] { cancel_->isEnabled() ? cancel_->click() : state().select({}); });
}

void MapsPage::turn_to(const results::View& view) {
    if (view.examples.empty()) {
        return;
    }
    results::PanelSpec settings = controls_->settings();
    settings.all_rows = view.panel.all_rows;
    settings.split.clear();
    controls_->set_settings(settings);
    picked_run_ = view.panel.run;
    grid_->setChecked(false);
    reset_panes();
    state().select(spec::eval_split, view.examples, state().source().member(picked_run_).rows(spec::eval_split).count);
}

void MapsPage::reset_panes() {
    arranged_ = false;
    layout_.panels.clear();
    remember();
    follow_runs();
}

results::FigureSpec MapsPage::usual_layout() {
    const results::RunSelection& selection = state().source().selection;
    std::vector<Option> methods = method_options(state(), picked_run_);
    std::erase_if(methods,
                  [&](const Option& own) { return state().source().record(own.key).origin.compared_with == own.key; });
    after_->set_options(methods);
    after_->set_key(picked_run_);
    return grid_->isChecked() ? results::map_layout(state().contents(), selection, most_default_groups)
                              : results::before_and_after(state().contents(), selection,
                                                          std::vector(methods.empty() ? 0 : 1, after_->key()));
}

void MapsPage::follow_runs() {
    results::FigureSpec layout = usual_layout();
    const bool same_rows =
        layout.selection.study == layout_.selection.study && layout.selection.condition == layout_.selection.condition;
    if (same_rows && (arranged_ || layout.panels == layout_.panels)) {
        return;
    }
    layout_ = std::move(layout);
    const results::FigureSpec arranged = same_rows ? results::FigureSpec() : recall(layout_.selection);
    arranged_ = !arranged.panels.empty();
    const results::FigureSpec& shown = arranged_ ? arranged : layout_;
    // Panes that stay can move their points to the new places.
    const bool keeps_panes = same_rows && cards().size() == shown.panels.size();
    if (!keeps_panes) {
        clear_cards();
    }
    set_columns(shown.columns);
    for (std::size_t pane = 0; pane < shown.panels.size(); ++pane) {
        keeps_panes ? cards()[pane]->set_spec(controls_->applied_to(shown.panels[pane])) : add_pane(shown.panels[pane]);
    }
    pane_drawn();
}

void MapsPage::remember() const {
    // The first panel holds the shared settings, and any others are the panes.
    results::FigureSpec spec{.panels = {controls_->settings()}, .columns = columns()};
    for (const PanelCard* card : arranged_ ? cards() : std::vector<PanelCard*>()) {
        spec.panels.push_back(card->spec());
    }
    QSettings().setValue(maps_settings_key(state(), layout_.selection), qt(results::figure_text(spec)));
}

results::FigureSpec MapsPage::recall(const results::RunSelection& selection) {
    results::FigureSpec spec;
    try {
        spec = results::parse_figure(QSettings().value(maps_settings_key(state(), selection)).toString().toStdString(),
                                     {});
    } catch (const InputError&) {
        // No settings were saved, or a later release saved them in a form that this one cannot read.
        spec = {};
    }
    if (spec.panels.empty()) {
        spec.panels = {{.kind = "map",
                        .quantity = analysis::default_projection().name,
                        .all_rows = results::is_comparison(state().contents(), selection)}};
    }
    controls_->set_settings(spec.panels.front());
    std::erase_if(spec.panels,
                  [this](const results::PanelSpec& pane) { return !state().contents().runs.contains(pane.run); });
    return spec;
}

void MapsPage::add_pane(const results::PanelSpec& spec) {
    PanelCard* card = add_card(controls_->applied_to(spec));
    card->add_tool(make_pane_settings(
        state(), *card,
        [this] {
            arranged_ = true;
            remember();
        },
        [this, card] {
            arranged_ = true;
            remove_card(card);
            remember();
            pane_drawn();
        }));
    map_view_of(*card).set_tool(tool_);
    connect(card, &PanelCard::started, this, [this] { cancel_->setEnabled(true); });
    connect(card, &PanelCard::drawn, this, [this] { pane_drawn(); });
    connect(&map_view_of(*card), &MapView::example_clicked, this, [this, card](std::int64_t example) {
        examples_->point_to(card->shown_spec().split, example);
        inspector_->show_example(card->shown_spec(), example);
    });
}

void MapsPage::apply_shared() {
    for (PanelCard* card : cards()) {
        card->set_spec(controls_->applied_to(card->spec()));
        map_view_of(*card).set_tool(tool_);
    }
}

void MapsPage::pane_drawn() {
    const bool busy =
        std::ranges::any_of(cards(), [](const PanelCard* card) { return card->isVisible() && card->busy(); });
    cancel_->setEnabled(busy);
    if (busy) {
        return;
    }
    std::vector<results::PanelSpec> specs(cards().size());
    std::ranges::transform(cards(), specs.begin(), &PanelCard::shown_spec);
    examples_->set_maps(specs, figure());
    std::vector<MapView*> views(cards().size());
    std::ranges::transform(cards(), views.begin(), [](PanelCard* card) { return &map_view_of(*card); });
    inspector_->set_maps(specs, views);
    for (PanelCard* card : cards()) {
        const auto rows = card->view().panel()->scatter.rows;
        if (rows && state().contents().runs.contains(card->spec().run)) {
            controls_->offer(state().source().record(card->spec().run), *rows);
            break;
        }
    }
}

PageMaker declare_maps_page() {
    return {"maps", "Maps", make_page<MapsPage>};
}

} // namespace eigenscope::widgets
