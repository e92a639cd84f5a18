#include "widgets/pages/map_controls.hpp"

#include "core/results/figures/colouring.hpp"
#include "core/spec/splits.hpp"
#include "widgets/plot/look.hpp"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QHBoxLayout>
#include <QToolButton>

namespace eigenscope::widgets {
namespace {

std::vector<Option> projection_options() {
    std::vector<Option> options;
    for (const analysis::Projection& projection : analysis::projections()) {
        options.push_back({projection.name, projection.title, projection.meaning});
    }
    return options;
}

double as_number(const spec::Value& value) {
    return std::holds_alternative<double>(value) ? std::get<double>(value)
                                                 : static_cast<double>(std::get<std::int64_t>(value));
}

std::vector<Option> row_options(bool has_training_rows) {
    std::vector<Option> options{
        {"probe", "Probe rows", "A fixed sample of rows, which is the same at every step and for every method."},
        {"all", "All rows", "All rows are stored only for the top layer, at the first and the last step."}};
    if (has_training_rows) {
        options.push_back(
            {spec::train_split, "Training rows",
             "These vectors are computed from the weights, so only the first and the last step have them."});
    }
    return options;
}

std::vector<Option> colouring_options(const std::vector<store::Row>& rows, const store::TaskSettings& task) {
    std::vector<Option> options;
    for (const results::Colouring& colouring : results::colourings(rows, task)) {
        options.push_back({colouring.key, colouring.title});
    }
    return options;
}

} // namespace

MapControls::MapControls()
    : method_(new Chooser("map_method", projection_options(),
                          [this](const std::string& key) {
                              settings_.quantity = key;
                              show_settings();
                              Q_EMIT changed();
                          })),
      rows_(new Chooser("map_rows", row_options(true), [this](const std::string& key) { choose_rows(key); })),
      colouring_(new Chooser("colour_by", colouring_options({}, {}),
                             [this](const std::string& key) { choose_colouring(key); })) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(method_);
    layout->addWidget(make_settings_button());
    layout->addWidget(rows_);
    layout->addSpacing(4);
    layout->addWidget(make_label("Colour", "muted"));
    layout->addWidget(colouring_);
    colouring_->setMaximumWidth(160);
    show_settings();
}

QWidget* MapControls::make_settings_button() {
    auto* popup = new QFrame(this, Qt::Popup);
    popup->setProperty("role", "popup");
    form_ = new QFormLayout(popup);
    form_->setSizeConstraint(QLayout::SetFixedSize);
    for (const analysis::ProjectionSetting& setting : analysis::projection_settings()) {
        std::vector<Option> choices;
        std::ranges::transform(setting.choices, std::back_inserter(choices),
                               [&](const std::string& name) { return Option{name, name, setting.help}; });
        const auto choose = [this, name = setting.name](const std::string& key) {
            settings_.projection_settings[name] = key;
            Q_EMIT changed();
        };
        if (setting.in_figures) {
            form_->addRow(qt(setting.title),
                          fields_[setting.name] = choices.empty() ? static_cast<QWidget*>(make_number(setting))
                                                                  : new Chooser(qt(setting.title), choices, choose));
        }
    }
    regions_ = new QCheckBox("Name the regions and draw their density");
    regions_->setObjectName("map_regions");
    connect(regions_, &QCheckBox::clicked, this, [this](bool on) {
        settings_.regions = on;
        Q_EMIT changed();
    });
    form_->addRow(regions_);
    return make_tool("map_settings", "settings", "The projection's settings, and the labels", [this, popup] {
        popup->move(method_->mapToGlobal(method_->rect().bottomLeft()));
        popup->show();
    });
}

QDoubleSpinBox* MapControls::make_number(const analysis::ProjectionSetting& setting) {
    auto* number = new QDoubleSpinBox;
    number->setObjectName(qt(setting.title));
    number->setToolTip(plain_tip(qt(setting.help)));
    number->setKeyboardTracking(false);
    number->setDecimals(setting.decimals);
    number->setSingleStep(std::pow(10, -setting.decimals));
    number->setRange(setting.least, setting.most);
    number->setValue(as_number(setting.default_value));
    connect(number, &QDoubleSpinBox::valueChanged, this, [this, setting](double value) {
        settings_.projection_settings[setting.name] = std::holds_alternative<double>(setting.default_value)
                                                          ? spec::Value(value)
                                                          : spec::Value(static_cast<std::int64_t>(value));
        Q_EMIT changed();
    });
    return number;
}

void MapControls::set_settings(const results::PanelSpec& settings) {
    settings_ = settings;
    show_settings();
}

results::PanelSpec MapControls::applied_to(results::PanelSpec pane) const {
    pane.kind = settings_.kind;
    pane.quantity = settings_.quantity;
    pane.colour_by = settings_.colour_by;
    pane.all_rows = settings_.all_rows;
    pane.regions = settings_.regions;
    pane.projection_settings = settings_.projection_settings;
    if (settings_.split == spec::train_split || pane.split == spec::train_split) {
        pane.split = settings_.split;
    }
    return pane;
}

void MapControls::offer(const store::RunRecord& run, const std::vector<store::Row>& rows) {
    const store::TaskSettings& task = run.configuration.task;
    rows_->set_options(row_options(task.train.count > 0));
    colouring_->set_options(colouring_options(rows, task));
    show_settings();
    if (colouring_->key() != settings_.colour_by) {
        choose_colouring(colouring_->key());
    }
}

void MapControls::choose_rows(const std::string& key) {
    settings_.all_rows = key != "probe";
    settings_.split = key == spec::train_split ? key : "";
    if (settings_.split.empty() && settings_.colour_by == "flipped") {
        settings_.colour_by = "label";
    }
    show_settings();
    Q_EMIT changed();
}

void MapControls::choose_colouring(const std::string& key) {
    settings_.colour_by = key;
    if (key == "flipped") {
        // Only training rows have flipped labels.
        choose_rows(std::string(spec::train_split));
    } else {
        Q_EMIT changed();
    }
}

void MapControls::show_settings() {
    method_->set_key(settings_.quantity);
    rows_->set_key(!settings_.split.empty() ? settings_.split : settings_.all_rows ? "all" : "probe");
    colouring_->set_key(settings_.colour_by);
    // The chooser keeps its own key if a later release saved a projection that this one lacks.
    const spec::Values values = analysis::find_projection(method_->key()).resolved(settings_.projection_settings);
    regions_->setChecked(settings_.regions);
    for (const auto& [name, field] : fields_) {
        const QSignalBlocker quiet(field);
        form_->setRowVisible(field, values.contains(name));
        if (auto* number = qobject_cast<QDoubleSpinBox*>(field); number != nullptr && values.contains(name)) {
            number->setValue(as_number(values.at(name)));
        } else if (values.contains(name)) {
            dynamic_cast<Chooser&>(*field).set_key(spec::choice_of(values, name));
        }
    }
}

} // namespace eigenscope::widgets
