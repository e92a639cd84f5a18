#include "widgets/pages/maps_page.hpp"

#include "widgets/explore/colouring.hpp"
#include "widgets/explore/layouts.hpp"
#include "widgets/pages/examples_pane.hpp"
#include "widgets/pages/pane_settings.hpp"

#include <QButtonGroup>
#include <QShortcut>
#include <QSpinBox>

namespace eigenscope::widgets {
namespace {

constexpr std::size_t most_default_groups = 3;

std::vector<Option> colouring_options(const std::vector<store::Row>& rows) {
    std::vector<Option> options;
    for (const Colouring& colouring : colourings(rows)) {
        options.push_back({colouring.key, colouring.title});
    }
    return options;
}

MapView& map_view_of(PanelCard& card) {
    return *qobject_cast<MapView*>(&card.view());
}

} // namespace

MapsPage::MapsPage(ViewState& state) : PanelPage(state, "maps"), examples_(new ExamplesPane(state)) {
    add_map_controls();
    add_selection_tools();
    add_pane_controls();
    add_below(examples_);
    connect(&state, &ViewState::changed, this, [this] { follow_runs(); });
    follow_runs();
}

void MapsPage::add_map_controls() {
    const auto choose = [this](std::string PanelRecipe::* field) {
        return [this, field](const std::string& key) {
            shared_.*field = key;
            apply_shared();
        };
    };
    add_control(
        {}, new Chooser("map_method",
                        {{"tsne", "t-SNE", "Shows neighbourhoods. It adapts to local scale, and so can hide collapse."},
                         {"pca", "PCA", "Keeps true scale along the two strongest directions, and hides the rest."}},
                        choose(&PanelRecipe::quantity)));
    add_control({}, new Chooser("map_rows",
                                {{"probe", "Probe rows", "The same rows at every step and for every method."},
                                 {"all", "All rows", "The top layer has all rows at the first and the last step."}},
                                [this](const std::string& key) {
                                    shared_.all_rows = key == "all";
                                    apply_shared();
                                }));
    const auto add_number = [this]<typename Field>(const QString& name, Field PanelRecipe::* field, int least,
                                                   int most) {
        auto* number = new QSpinBox;
        number->setObjectName(name);
        number->setRange(least, most);
        number->setValue(shared_.*field);
        number->setKeyboardTracking(false);
        number->setToolTip("Of t-SNE");
        connect(number, &QSpinBox::valueChanged, this, [this, field](int value) {
            shared_.*field = value;
            apply_shared();
        });
        add_control(name, number);
    };
    add_number("Perplexity", &PanelRecipe::perplexity, 2, 300);
    add_number("Seed", &PanelRecipe::seed, 0, 99);
    colouring_ = new Chooser("colour_by", colouring_options({}), choose(&PanelRecipe::colour_by));
    colouring_->setMaximumWidth(160);
    add_control("Colour", colouring_);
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
    add("lasso", "Select with a lasso. Shift adds and Ctrl takes away.", MapView::Tool::lasso);
    add("box", "Select with a box. Shift adds and Ctrl takes away.", MapView::Tool::box);
    add("pan", "Pan. The right button always pans, the wheel zooms, and a double click resets.", MapView::Tool::pan);
}

void MapsPage::add_pane_controls() {
    add_control("Panes", make_tool("add_pane", "add", "Add a pane", [this] {
                    if (const store::RunRecord* run = state().first_run()) {
                        arranged_ = true;
                        add_pane({.run = run->id});
                        set_columns(std::ceil(std::sqrt(2.0 * cards().size() - 1)));
                    }
                }));
    add_control({}, make_tool("reset_panes", "reset", "Show the ticked runs again", [this] {
                    arranged_ = false;
                    layout_ = {};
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
    Recipe layout = map_layout(state().contents(), state().source().scope, most_default_groups);
    const bool same_rows =
        layout.scope.study == layout_.scope.study && layout.scope.condition == layout_.scope.condition;
    if (same_rows && (arranged_ || layout.panels == layout_.panels)) {
        return;
    }
    arranged_ = false;
    layout_ = std::move(layout);
    clear_cards();
    set_columns(layout_.columns);
    for (const PanelRecipe& recipe : layout_.panels) {
        add_pane(recipe);
    }
    pane_drawn();
}

PanelRecipe MapsPage::with_shared(PanelRecipe recipe) const {
    recipe.kind = shared_.kind;
    recipe.quantity = shared_.quantity;
    recipe.colour_by = shared_.colour_by;
    recipe.all_rows = shared_.all_rows;
    recipe.perplexity = shared_.perplexity;
    recipe.seed = shared_.seed;
    return recipe;
}

void MapsPage::add_pane(const PanelRecipe& recipe) {
    PanelCard* card = add_card(with_shared(recipe));
    card->add_tool(make_pane_settings(
        state(), *card, [this] { arranged_ = true; },
        [this, card] {
            arranged_ = true;
            remove_card(card);
            pane_drawn();
        }));
    map_view_of(*card).set_tool(tool_);
    connect(card, &PanelCard::drawn, this, [this] { pane_drawn(); });
    connect(&map_view_of(*card), &MapView::example_clicked, this,
            [this, card](std::int64_t example) { examples_->show_neighbours(card->shown_recipe(), example); });
}

void MapsPage::apply_shared() {
    for (PanelCard* card : cards()) {
        card->set_recipe(with_shared(card->recipe()));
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
    std::vector<PanelRecipe> recipes;
    for (PanelCard* card : cards()) {
        recipes.push_back(card->shown_recipe());
        if (const auto& rows = card->view().panel()->scatter.rows; rows && recipes.size() == 1) {
            colouring_->set_options(colouring_options(*rows));
        }
    }
    examples_->set_maps(std::move(recipes), figure());
    if (colouring_->key() != shared_.colour_by) {
        shared_.colour_by = colouring_->key();
        apply_shared();
    }
}

} // namespace eigenscope::widgets
