#pragma once

#include "widgets/explore/recipe.hpp"
#include "widgets/views/controls.hpp"

class QDoubleSpinBox;
class QFormLayout;
class QLineEdit;

namespace eigenscope::widgets {

/// The fields of a figure's size, runs, labels and limits.
class RecipeEditor : public QWidget {
    Q_OBJECT

public:
    RecipeEditor(std::shared_ptr<const Contents> contents, Recipe recipe);

    const Recipe& recipe() const { return recipe_; }
    /// Offers the figure's own labels for editing. For the first drawing only.
    void offer_labels(const Figure& figure);

Q_SIGNALS:
    void edited();

private:
    void add_size_fields();
    void add_method_fields();
    void add_run_field(Chooser* which);
    void add_panel_fields(const Figure& figure);
    void add_legend_fields(const Figure& figure);
    QWidget* make_limit_fields(const QString& name, std::optional<double> PanelRecipe::* low,
                               std::optional<double> PanelRecipe::* high, Chooser* which);

    std::shared_ptr<const Contents> contents_;
    Recipe recipe_;
    QFormLayout* form_;
};

} // namespace eigenscope::widgets
