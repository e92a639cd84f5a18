#include "widgets/pages/layers_page.hpp"

#include "core/analysis/measures/measures.hpp"
#include "core/results/query/profiles.hpp"
#include "widgets/pages/options.hpp"

#include <QActionGroup>
#include <QHBoxLayout>
#include <QLayout>
#include <QMenu>
#include <QShowEvent>

namespace eigenscope::widgets {
namespace {

enum LayerCard : std::size_t { first_map, second_map, difference_map, cell_spectrum };

} // namespace

LayersPage::LayersPage(ViewState& state)
    : PanelPage(state, "layers"), measure_(new Chooser("measure", measure_options(), [this](const auto&) {
          claimed_layer_ = results::top_layer;
          apply();
      })) {
    const auto pick = [this](const std::string&) {
        runs_picked_ = true;
        claimed_layer_ = results::top_layer;
        apply();
    };
    scaling_ =
        new Chooser("scaling",
                    {{"raw", "Value"},
                     {"change", "Change since step 0",
                      "The change as a percentage of each layer's value at step 0, which reveals changes in layers "
                      "with small values."}},
                    [this](const auto&) { apply(); });
    seeds_ =
        new Chooser("seeds", {{"all", "Mean over seeds"}, {"one", "One seed"}}, [this](const auto&) { follow_runs(); });
    first_run_ = new Chooser("first_run", {}, pick);
    second_run_ = new Chooser("second_run", {}, pick);
    measure_->set_key("rankme");
    scaling_->set_key("change");
    reading_->setObjectName("reading");
    reading_->setWordWrap(true);
    layout()->addWidget(reading_);
    add_control("Measure", measure_);
    auto* row = new QHBoxLayout(heat_controls_);
    row->setContentsMargins({});
    for (QWidget* control : std::initializer_list<QWidget*>{scaling_, seeds_, make_label(" Compare", "muted"),
                                                            first_run_, make_label("with", "muted"), second_run_}) {
        row->addWidget(control);
    }
    add_control({}, heat_controls_);
    set_columns(2);
    connect(&state, &ViewState::changed, this, [this] { follow_runs(); });
    follow_runs();
}

void LayersPage::showEvent(QShowEvent* event) {
    if (const store::RunRecord* run = state().first_run();
        !event->spontaneous() && (run == nullptr || !run->origin.cls_only)) {
        state().suggest_pooling("mean");
    }
}

void LayersPage::hideEvent(QHideEvent* event) {
    if (!event->spontaneous() && parentWidget()->isVisible()) {
        state().suggest_pooling({});
    }
}

void LayersPage::turn_to(const results::View& view) {
    runs_picked_ = true;
    // The run that it is compared with stays unchanged, unless both belong to the same method.
    const std::string other = view.panel.minus.empty() ? first_run_->key() : view.panel.minus;
    const bool is_same_method = std::ranges::count(view.runs, other) > 0;
    seeds_->set_key("all");
    offer_runs(is_same_method ? view.panel.run : other, is_same_method ? second_run_->key() : view.panel.run);
    measure_->set_key(view.panel.quantity.empty() ? "rankme" : view.panel.quantity);
    scaling_->set_key(view.panel.scaling);
    claimed_layer_ = view.panel.layer;
    spectrum_.run.clear();
    spectrum_.layer = view.panel.layer;
    apply();
}

void LayersPage::add_spectrum_controls() {
    QToolButton* button = make_tool("spectrum_options", "settings", "How to show the spectrum", {});
    auto* menu = new QMenu(button);
    const auto add_choice = [&]<typename Field>(Field results::PanelSpec::* field,
                                                std::initializer_list<std::pair<const char*, Field>> choices) {
        auto* group = new QActionGroup(menu);
        for (const auto& [title, value] : choices) {
            QAction* action = menu->addAction(title, this, [this, field, value] {
                spectrum_.*field = value;
                apply();
            });
            action->setCheckable(true);
            action->setChecked(spectrum_.*field == value);
            group->addAction(action);
        }
        menu->addSeparator();
    };
    add_choice(&results::PanelSpec::bars, {{"Curve", false}, {"Bars", true}});
    add_choice(&results::PanelSpec::eigenvalues, {{"Top 20", 20}, {"Top 100", 100}, {"All eigenvalues", 0}});
    add_choice(&results::PanelSpec::centred, {{"Uncentred Gram matrix", false}, {"Centred", true}});
    add_choice(&results::PanelSpec::scaling,
               {{"Raw", "raw"}, {"Divided by n", "per_row"}, {"Share of the sum", "share"}});
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    cards()[cell_spectrum]->add_tool(button);
}

void LayersPage::offer_runs(const std::string& first, const std::string& second) {
    for (const auto& [chooser, run] : {std::pair(first_run_, first), {second_run_, second}}) {
        chooser->set_options(seeds_->key() == "all" ? method_options(state(), run) : run_options(state()));
        chooser->set_key(run);
    }
}

void LayersPage::add_cards() {
    for (std::size_t index = first_map; index <= difference_map; ++index) {
        PanelCard* card = add_card(
            {.kind = shows_profiles_ ? "profile" : "layers", .quantity = measure_->key(), .run = first_run_->key()});
        connect(&card->view(), &PanelView::clicked, this,
                [this, card](QPointF cell) { open_cell(*card, *card->view().panel(), cell); });
        connect(card, &PanelCard::drawn, this, [this] { mark_cell(); });
    }
    add_card(spectrum_);
    add_spectrum_controls();
}

void LayersPage::follow_runs() {
    const std::vector<std::string> leading = results::leading_runs(state().contents(), state().source().selection);
    runs_picked_ = runs_picked_ && std::ranges::count(run_options(state()), first_run_->key(), &Option::key) > 0;
    if (runs_picked_ || leading.empty()) {
        offer_runs(first_run_->key(), second_run_->key());
    } else {
        offer_runs(leading.front(), leading[std::min<std::size_t>(1, leading.size() - 1)]);
    }
    const bool compares = results::is_comparison(state().contents(), state().source().selection);
    heat_controls_->setVisible(!compares);
    if (std::exchange(shows_profiles_, compares) != compares || first_run_->count() == 0) {
        clear_cards();
    }
    if (cards().empty() && first_run_->count() > 0) {
        add_cards();
    }
    apply();
}

void LayersPage::apply() {
    if (cards().empty()) {
        return;
    }
    const analysis::Measure& measure = analysis::find_measure(measure_->key());
    reading_->setText(qt(measure.title + ". " + measure.reading()));
    const std::string first = first_run_->key();
    const std::string second = second_run_->key();
    const auto heat_map = [this](const std::string& run, const std::string& minus) {
        return results::PanelSpec{.kind = "layers",
                                  .quantity = measure_->key(),
                                  .run = run,
                                  .minus = minus,
                                  .layer = claimed_layer_,
                                  .scaling = scaling_->key(),
                                  .all_seeds = seeds_->key() == "all"};
    };
    const auto profile = [](std::string_view quantity) {
        return results::PanelSpec{.kind = "profile", .quantity = std::string(quantity)};
    };
    cards()[first_map]->set_spec(shows_profiles_ ? profile(measure_->key()) : heat_map(first, {}));
    cards()[second_map]->set_spec(shows_profiles_ ? profile("cka") : heat_map(second, {}));
    cards()[difference_map]->set_spec(shows_profiles_ ? profile(results::weight_change) : heat_map(second, first));
    if (spectrum_.run != first && spectrum_.run != second) {
        spectrum_.run.clear();
    }
    spectrum_.log = cards()[cell_spectrum]->spec().log;
    cards()[cell_spectrum]->set_spec(spectrum_);
    mark_cell();
}

void LayersPage::open_cell(const PanelCard& card, const Panel& panel, QPointF cell) {
    if (shows_profiles_) {
        spectrum_.layer = cell.x();
        apply();
        return;
    }
    // A difference map has no single run, so a click on it shows every method's spectrum.
    spectrum_.run = card.spec().minus.empty() ? card.spec().run : "";
    spectrum_.layer = cell.y();
    state().set_step(std::stoi(panel.x.categories.at(cell.x())));
    apply();
}

void LayersPage::mark_cell() {
    for (std::size_t index = first_map; index <= difference_map && index < cards().size(); ++index) {
        PanelView& view = cards()[index]->view();
        if (shows_profiles_) {
            view.set_mark(spectrum_.layer == results::top_layer ? std::nullopt
                                                                : std::optional(QPointF(spectrum_.layer, 0)));
            continue;
        }
        const Panel& panel = *view.panel();
        const auto is_reached = [this](const std::string& step) {
            return state().step() == results::last_step || std::stoi(step) <= state().step();
        };
        const int layer = spectrum_.layer == results::top_layer ? std::ssize(panel.y.categories) - 1 : spectrum_.layer;
        const bool shown =
            spectrum_.run.empty() || (index != difference_map && cards()[index]->spec().run == spectrum_.run);
        view.set_mark(shown ? std::optional(QPointF(std::ranges::count_if(panel.x.categories, is_reached) - 1, layer))
                            : std::nullopt);
    }
}

PageMaker declare_layers_page() {
    return {"layers", "Layers", make_page<LayersPage>};
}

} // namespace eigenscope::widgets
