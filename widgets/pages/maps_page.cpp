#include "widgets/pages/maps_page.hpp"

#include "core/base/random.hpp"
#include "core/results/recipes/layouts.hpp"
#include "widgets/pages/examples_pane.hpp"
#include "widgets/pages/map_controls.hpp"
#include "widgets/pages/pane_settings.hpp"
#include "widgets/pages/typed_text_bar.hpp"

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
    : PanelPage(state, "maps"), controls_(new MapControls), examples_(new ExamplesPane(state)),
      typed_(new TypedTextBar(state, [this](const TypedTextBar::Places& places) {
          for (std::size_t pane = 0; pane < cards().size(); ++pane) {
              map_view_of(*cards()[pane]).set_star(pane < places.size() ? places[pane] : std::nullopt);
          }
      })) {
    add_control({}, controls_);
    connect(controls_, &MapControls::changed, this, [this] {
        apply_shared();
        remember();
    });
    add_selection_tools();
    add_pane_controls();
    add_above(typed_);
    add_below(examples_);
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
        add_control(group->buttons().size() == 1 ? "Drag to" : "", button);
    };
    add("lasso", "Select with a lasso. Hold Shift to add to the selection, or Ctrl to remove from it.",
        MapView::Tool::lasso);
    add("box", "Select with a box. Hold Shift to add to the selection, or Ctrl to remove from it.", MapView::Tool::box);
    add("pan", "Pan. The right button always pans, the wheel zooms, and a double click resets.", MapView::Tool::pan);
}

void MapsPage::add_pane_controls() {
    add_control("Panes", make_tool("add_pane", "add", "Add a pane", [this] {
                    if (const store::RunRecord* run = state().first_run()) {
                        arranged_ = true;
                        add_pane({.run = run->id});
                        set_columns(std::ceil(std::sqrt(2.0 * cards().size() - 1)));
                        remember();
                    }
                }));
    add_control({}, make_tool("reset_panes", "reset", "Reset the panes to show the ticked runs", [this] {
                    arranged_ = false;
                    layout_.panels.clear();
                    remember();
                    follow_runs();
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

void MapsPage::follow_runs() {
    results::FigureSpec layout =
        results::map_layout(state().contents(), state().source().selection, most_default_groups);
    const bool same_rows =
        layout.selection.study == layout_.selection.study && layout.selection.condition == layout_.selection.condition;
    if (same_rows && (arranged_ || layout.panels == layout_.panels)) {
        return;
    }
    layout_ = std::move(layout);
    const results::FigureSpec arranged = same_rows ? results::FigureSpec() : recall(layout_.selection);
    arranged_ = !arranged.panels.empty();
    clear_cards();
    set_columns((arranged_ ? arranged : layout_).columns);
    for (const results::PanelSpec& spec : (arranged_ ? arranged : layout_).panels) {
        add_pane(spec);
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
        spec.panels = {{.kind = "map", .quantity = analysis::default_projection().name}};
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
    connect(&map_view_of(*card), &MapView::example_clicked, this,
            [this, card](std::int64_t example) { examples_->show_neighbours(card->shown_spec(), example); });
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
    Figure all;
    std::ranges::transform(cards(), std::back_inserter(all.panels),
                           [](PanelCard* card) { return card->view().panel(); });
    typed_->set_maps(specs, std::move(all));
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
