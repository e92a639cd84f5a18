#pragma once

#include "core/results/recipes/figure_spec.hpp"
#include "widgets/plot/controls.hpp"

class QCheckBox;
class QDoubleSpinBox;
class QFormLayout;

namespace eigenscope::widgets {

/// The settings that all panes of the Maps page share: the projection and its settings, the rows and the colouring.
class MapControls : public QWidget {
    Q_OBJECT

public:
    MapControls();

    /// The `split` of these settings is either the training split or empty.
    const results::PanelSpec& settings() const { return settings_; }
    void set_settings(const results::PanelSpec& settings);
    /// Returns `pane` with these settings applied.
    results::PanelSpec applied_to(results::PanelSpec pane) const;

    /// Offers the choices that suit this run's task and these rows, and resets a current choice that does not suit
    /// them.
    void offer(const store::RunRecord& run, const std::vector<store::Row>& rows);

Q_SIGNALS:
    void changed();

private:
    QWidget* make_settings_button();
    QDoubleSpinBox* make_number(const analysis::ProjectionSetting& setting);
    void choose_rows(const std::string& key);
    void choose_colouring(const std::string& key);
    void show_settings();

    results::PanelSpec settings_{.kind = "map", .quantity = analysis::default_projection().name};
    Chooser* method_;
    Chooser* rows_;
    Chooser* colouring_;
    /// A field for each setting of any projection, by the setting's name.
    std::map<std::string, QWidget*> fields_;
    QFormLayout* form_ = nullptr;
    QCheckBox* regions_ = nullptr;
};

} // namespace eigenscope::widgets
