#pragma once

#include "core/results/recipes/figure_spec.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/figure.hpp"

class QDoubleSpinBox;
class QFormLayout;
class QLineEdit;

namespace eigenscope::widgets {

/// The fields of a figure's size, runs, labels and limits.
class FigureEditor : public QWidget {
    Q_OBJECT

public:
    /// `zoomed` is as for `open_export_dialog`.
    FigureEditor(std::shared_ptr<const results::Contents> contents, results::FigureSpec spec,
                 std::vector<results::PanelSpec> zoomed);

    const results::FigureSpec& spec() const { return spec_; }
    /// Adds the fields that edit the figure's labels. Call it once, after the first drawing.
    void offer_labels(const Figure& figure);

Q_SIGNALS:
    void edited();
    void limits_replaced();

private:
    void add_size_fields();
    void add_box(const QString& name, const QString& text, bool ticked, std::function<void(bool)> take);
    void add_zoom_field();
    void add_method_fields();
    void add_run_field(Chooser* which);
    void add_panel_fields(const Figure& figure);
    void add_legend_fields(const Figure& figure);
    QWidget* make_limit_fields(const QString& name, std::optional<double> results::PanelSpec::* low,
                               std::optional<double> results::PanelSpec::* high, Chooser* which);

    std::shared_ptr<const results::Contents> contents_;
    results::FigureSpec spec_;
    std::vector<results::PanelSpec> zoomed_;
    QFormLayout* form_;
};

} // namespace eigenscope::widgets
