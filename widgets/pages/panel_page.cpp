#include "widgets/pages/panel_page.hpp"

#include "core/results/recipes/later_runs.hpp"
#include "widgets/pages/export_dialog.hpp"
#include "widgets/plot/legend_view.hpp"

#include <QBoxLayout>
#include <QGridLayout>
#include <QSettings>
#include <QSplitter>

namespace eigenscope::widgets {

PanelPage::PanelPage(ViewState& state, std::string name)
    : state_(state), name_(std::move(name)), controls_(new QHBoxLayout), legend_(new LegendView),
      splitter_(new QSplitter(Qt::Vertical)), grid_(new QGridLayout(new QWidget)),
      placeholder_(make_label("Tick runs in the list to see them here.", "muted")) {
    setObjectName(qt(name_));
    controls_->addStretch();
    controls_->addWidget(make_text_tool("export_page", "export", "Export…", [this] { export_page(); }));
    placeholder_->setAlignment(Qt::AlignCenter);
    grid_->setContentsMargins({});
    grid_->setSpacing(6);
    grid_->addWidget(placeholder_, 0, 0);
    splitter_->addWidget(grid_->parentWidget());
    splitter_->setCollapsible(0, false);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->setSpacing(4);
    layout->addLayout(controls_);
    layout->addWidget(legend_);
    layout->addWidget(splitter_, 1);
}

void PanelPage::add_control(const QString& label, QWidget* control) {
    if (!label.isEmpty()) {
        controls_->insertSpacing(controls_->count() - 2, controls_->count() > 2 ? 8 : 4);
        controls_->insertWidget(controls_->count() - 2, make_label(label, "muted"));
    }
    controls_->insertWidget(controls_->count() - 2, control);
}

void PanelPage::add_beside(QWidget* widget) {
    auto* columns = new QSplitter;
    delete layout()->replaceWidget(splitter_, columns);
    columns->addWidget(splitter_);
    columns->addWidget(widget);
    columns->setCollapsible(0, false);
    // Only the ratio of the sizes counts.
    columns->setSizes({7500, 2500});
}

void PanelPage::add_below(QWidget* widget) {
    splitter_->addWidget(widget);
    splitter_->setSizes({3100, 1900});
    const QString key = "layout/below_" + qt(name_);
    splitter_->restoreState(QSettings().value(key).toByteArray());
    connect(splitter_, &QSplitter::splitterMoved, this,
            [this, key] { QSettings().setValue(key, splitter_->saveState()); });
}

PanelCard* PanelPage::add_card(const results::PanelSpec& spec) {
    auto* card = new PanelCard(state_, spec);
    card->setObjectName(qt(fmt::format("{}_{}", name_, cards_.size())));
    cards_.push_back(card);
    connect(card, &PanelCard::drawn, this, [this] { legend_->set_figure(figure()); });
    connect(card, &PanelCard::enlarge_toggled, this, [this, card](bool enlarged) {
        enlarged_ = enlarged ? card : nullptr;
        arrange();
    });
    arrange();
    return card;
}

void PanelPage::remove_card(PanelCard* card) {
    std::erase(cards_, card);
    enlarged_ = enlarged_ == card ? nullptr : enlarged_;
    grid_->removeWidget(card);
    card->setObjectName({});
    card->hide();
    card->deleteLater();
    arrange();
}

void PanelPage::clear_cards() {
    while (!cards_.empty()) {
        remove_card(cards_.back());
    }
}

void PanelPage::set_columns(int columns) {
    columns_ = std::max(columns, 1);
    arrange();
}

void PanelPage::arrange() {
    const int count = enlarged_ != nullptr ? 1 : cards_.size();
    for (int column = 0; column < std::max(grid_->columnCount(), columns_); ++column) {
        grid_->setColumnStretch(column, column < std::min(count, columns_) ? 1 : 0);
    }
    for (int row = 0; row < std::max(grid_->rowCount(), count); ++row) {
        grid_->setRowStretch(row, row * columns_ < count ? 1 : 0);
    }
    for (int index = 0; index < std::ssize(cards_); ++index) {
        const int cell = enlarged_ != nullptr ? 0 : index;
        grid_->removeWidget(cards_[index]);
        grid_->addWidget(cards_[index], cell / columns_, cell % columns_);
        cards_[index]->setVisible(enlarged_ == nullptr || enlarged_ == cards_[index]);
    }
    placeholder_->setVisible(cards_.empty());
    legend_->set_figure(figure());
}

Figure PanelPage::figure() const {
    Figure figure{.columns = columns_};
    for (PanelCard* card : cards_) {
        if (!card->isHidden()) {
            figure.panels.push_back(card->view().panel());
        }
    }
    return figure;
}

void PanelPage::export_page() {
    results::FigureSpec spec{.name = name_, .selection = state_.source().selection, .columns = columns_};
    std::vector<results::PanelSpec> zoomed;
    for (PanelCard* card : cards_) {
        if (!card->isHidden() && card->view().panel()->message.empty()) {
            spec.panels.push_back(card->shown_spec());
            zoomed.push_back(card->zoomed_spec());
        }
    }
    if (spec.panels.empty()) {
        Q_EMIT state_.noted("There is nothing on this page to export yet");
        return;
    }
    spec.page = results::presets()[spec.panels.size() > 1 ? 1 : 0].page;
    if (std::ranges::count_if(spec.panels, results::stands_for_a_method) > 1) {
        spec.methods.emplace();
    }
    open_export_dialog(state_, spec, this, zoomed);
}

} // namespace eigenscope::widgets
