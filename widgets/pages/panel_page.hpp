#pragma once

#include "widgets/pages/page.hpp"
#include "widgets/pages/panel_card.hpp"

class QGridLayout;
class QHBoxLayout;
class QSplitter;

namespace eigenscope::widgets {

class LegendView;

/// A page of cards in a grid, under a row of controls and one legend.
class PanelPage : public Page {
public:
    void export_page() override;

protected:
    /// `name` is the default name of the page's exported figure.
    PanelPage(ViewState& state, std::string name);

    ViewState& state() const { return state_; }
    const std::vector<PanelCard*>& cards() const { return cards_; }
    /// Adds a control to the top row, after `label` unless that is empty.
    void add_control(const QString& label, QWidget* control);
    /// Adds a column to the right of the cards and of what is below them.
    void add_beside(QWidget* widget);
    void add_below(QWidget* widget);
    PanelCard* add_card(const results::PanelSpec& spec);
    void remove_card(PanelCard* card);
    void clear_cards();
    int columns() const { return columns_; }
    void set_columns(int columns);
    /// The figure that the visible cards make up.
    Figure figure() const;

private:
    void arrange();

    ViewState& state_;
    std::string name_;
    QHBoxLayout* controls_;
    LegendView* legend_;
    QSplitter* splitter_;
    QGridLayout* grid_;
    QLabel* placeholder_;
    std::vector<PanelCard*> cards_;
    PanelCard* enlarged_ = nullptr;
    int columns_ = 3;
};

} // namespace eigenscope::widgets
