#include "widgets/pages/figure_editor.hpp"

#include "core/base/strings.hpp"
#include "core/results/recipes/later_runs.hpp"
#include "widgets/pages/options.hpp"
#include "widgets/plot/legend.hpp"
#include "widgets/plot/ticks.hpp"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>

namespace eigenscope::widgets {
namespace {

QDoubleSpinBox* make_number_field(const QString& name, Range range, int decimals, const QString& unit, double value) {
    auto* field = new QDoubleSpinBox;
    field->setObjectName(name);
    field->setDecimals(decimals);
    field->setRange(range.low, range.high);
    field->setSuffix(unit);
    field->setValue(value);
    field->setKeyboardTracking(false);
    return field;
}

/// The option is titled with the installed font that will really be used, which a paper's author needs to know.
Option typeface_option(const std::string& key, bool serif) {
    const std::string family = QFontInfo(paper_look(10, serif).font).family().toStdString();
    return {key, family, serif ? "Times, or the nearest that is installed" : "Arial, or the nearest that is installed"};
}

} // namespace

FigureEditor::FigureEditor(std::shared_ptr<const results::Contents> contents, results::FigureSpec spec,
                           std::vector<results::PanelSpec> zoomed)
    : contents_(std::move(contents)), spec_(std::move(spec)), zoomed_(std::move(zoomed)), form_(new QFormLayout(this)) {
    form_->setContentsMargins(0, 0, 8, 0);
    add_size_fields();
}

void FigureEditor::add_size_fields() {
    const results::PageSetup page = spec_.page;
    QDoubleSpinBox* width = make_number_field("width", {3, 60}, 1, " cm", page.width_cm);
    QDoubleSpinBox* height = make_number_field("height", {0, 60}, 1, " cm", page.height_cm);
    QDoubleSpinBox* text = make_number_field("text_size", {4, 30}, 1, " pt", page.font_points);
    QDoubleSpinBox* dpi = make_number_field("dpi", {50, 1200}, 0, " dpi", page.dpi);
    QDoubleSpinBox* columns = make_number_field("columns", {1, 12}, 0, {}, spec_.columns);
    height->setSpecialValueText("Automatic");
    auto* typeface = new Chooser("typeface", {typeface_option("serif", true), typeface_option("sans", false)});
    typeface->set_key(page.serif ? "serif" : "sans");

    std::vector<Option> options;
    for (const results::Preset& preset : results::presets()) {
        options.push_back({preset.name, preset.name});
    }
    options.push_back({"custom", "Custom"});
    auto* preset = new Chooser("preset", options, [=](const std::string& name) {
        if (const auto chosen = std::ranges::find(results::presets(), name, &results::Preset::name);
            chosen != results::presets().end()) {
            width->setValue(chosen->page.width_cm);
            height->setValue(chosen->page.height_cm);
            text->setValue(chosen->page.font_points);
            dpi->setValue(chosen->page.dpi);
            typeface->set_key(chosen->page.serif ? "serif" : "sans");
        }
    });
    const auto take = [=, this] {
        spec_.page = {width->value(), height->value(), text->value(), typeface->key() == "serif",
                      static_cast<int>(dpi->value())};
        spec_.columns = columns->value();
        preset->setCurrentIndex(std::ranges::find(results::presets(), spec_.page, &results::Preset::page) -
                                results::presets().begin());
        Q_EMIT edited();
    };
    for (QDoubleSpinBox* field : {width, height, text, dpi, columns}) {
        connect(field, &QDoubleSpinBox::valueChanged, this, take);
    }
    connect(typeface, &QComboBox::currentIndexChanged, this, take);
    take();

    form_->addRow(make_label("Size", "title"));
    form_->addRow("Preset", preset);
    form_->addRow("Width", width);
    form_->addRow("Height", height);
    form_->addRow("Text", text);
    form_->addRow("Typeface", typeface);
    form_->addRow("PNG", dpi);
    form_->addRow("Columns", columns);
    form_->setRowVisible(columns, spec_.panels.size() > 1);
}

void FigureEditor::offer_labels(const Figure& figure) {
    if (!figure.panels.empty()) {
        add_panel_fields(figure);
        add_method_fields();
        add_legend_fields(figure);
    }
}

void FigureEditor::add_box(const QString& name, const QString& text, bool ticked, std::function<void(bool)> take) {
    auto* box = new QCheckBox(QString(text).replace("&", "&&"));
    box->setObjectName(name);
    box->setChecked(ticked);
    box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(box, &QCheckBox::toggled, this, [this, take = std::move(take)](bool now) {
        take(now);
        Q_EMIT edited();
    });
    form_->addRow(box);
}

void FigureEditor::add_zoom_field() {
    if (zoomed_.empty() || zoomed_ == spec_.panels) {
        return;
    }
    add_box("crop_to_zoom", "Crop to the zoom on the screen", false, [this, whole = spec_.panels](bool ticked) {
        for (std::size_t index = 0; index < whole.size(); ++index) {
            for (const auto limit : {&results::PanelSpec::x_minimum, &results::PanelSpec::x_maximum,
                                     &results::PanelSpec::y_minimum, &results::PanelSpec::y_maximum}) {
                spec_.panels[index].*limit = (ticked ? zoomed_[index] : whole[index]).*limit;
            }
        }
        Q_EMIT limits_replaced();
    });
}

void FigureEditor::add_method_fields() {
    const bool has_curves =
        std::ranges::any_of(spec_.panels, [](const results::PanelSpec& panel) { return panel.run.empty(); });
    const bool has_panes = std::ranges::any_of(spec_.panels, results::stands_for_a_method);
    form_->addRow(make_label("Methods", "title"));
    form_->setRowVisible(form_->rowCount() - 1, has_curves || has_panes);
    const store::StudyRecord& study = results::locate(*contents_, spec_.selection).first;
    const std::vector<results::Group> groups = results::groups_of(*contents_, spec_.selection);
    for (const std::string& series : has_curves ? study.series : std::vector<std::string>()) {
        const bool shown = std::ranges::count(groups, series, &results::Group::series) > 0;
        add_box("method_" + qt(series), qt(series), shown, [this, &study, series](bool ticked) {
            for (const store::StudyRun& run : study.runs) {
                if (run.series == series) {
                    spec_.selection.shown.erase(run.id);
                }
            }
            if (ticked) {
                spec_.selection.left_out.erase(series);
            } else {
                spec_.selection.left_out.insert(series);
            }
        });
    }
    if (has_panes) {
        add_box("later_methods", "Include methods added later", spec_.methods.has_value(), [this](bool ticked) {
            spec_.methods = ticked ? std::optional(std::map<std::string, std::string>()) : std::nullopt;
        });
    }
}

void FigureEditor::add_run_field(Chooser* which) {
    auto* run = new Chooser("panel_run", run_options(*contents_, spec_.selection), [=, this](const std::string& id) {
        spec_.panels[which->currentIndex()].run = id;
        Q_EMIT edited();
    });
    run->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    form_->addRow("Run", run);
    const auto show = [=, this] {
        const std::string& id = spec_.panels[which->currentIndex()].run;
        run->set_key(id);
        form_->setRowVisible(run, !id.empty() && run->key() == id);
    };
    show();
    connect(which, &QComboBox::currentIndexChanged, run, show);
}

void FigureEditor::add_panel_fields(const Figure& figure) {
    std::vector<Option> options;
    options.reserve(figure.panels.size());
    for (const auto& panel : figure.panels) {
        options.push_back(
            {"", fmt::format("{}. {}", options.size() + 1, panel->title.empty() ? panel->y.label : panel->title)});
    }
    auto* which = new Chooser("panel", options);
    which->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    form_->addRow(make_label("Labels and limits", "title"));
    form_->addRow("Panel", which);
    form_->setRowVisible(which, figure.panels.size() > 1);
    add_run_field(which);

    const auto add_label = [&](const QString& name, std::optional<std::string> results::PanelSpec::* label, auto own) {
        auto* field = new QLineEdit;
        field->setObjectName(name);
        const auto show = [=, this] {
            const int index = which->currentIndex();
            field->setText(qt((spec_.panels[index].*label).value_or(own(*figure.panels[index]))));
        };
        show();
        connect(which, &QComboBox::currentIndexChanged, field, show);
        connect(field, &QLineEdit::textEdited, this, [=, this](const QString& text) {
            spec_.panels[which->currentIndex()].*label = text.toStdString();
            Q_EMIT edited();
        });
        form_->addRow(name, field);
    };
    add_label("Title", &results::PanelSpec::title, [](const Panel& panel) { return panel.title; });
    add_label("x label", &results::PanelSpec::x_label, [](const Panel& panel) { return panel.x.label; });
    add_label("y label", &results::PanelSpec::y_label, [](const Panel& panel) { return panel.y.label; });
    form_->addRow("x limits",
                  make_limit_fields("x", &results::PanelSpec::x_minimum, &results::PanelSpec::x_maximum, which));
    form_->addRow("y limits",
                  make_limit_fields("y", &results::PanelSpec::y_minimum, &results::PanelSpec::y_maximum, which));
    add_zoom_field();
}

QWidget* FigureEditor::make_limit_fields(const QString& name, std::optional<double> results::PanelSpec::* low,
                                         std::optional<double> results::PanelSpec::* high, Chooser* which) {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    for (const auto limit : {low, high}) {
        auto* field = new QLineEdit;
        field->setObjectName(name + (limit == low ? "_minimum" : "_maximum"));
        field->setPlaceholderText("automatic");
        field->setValidator(
            new QRegularExpressionValidator(QRegularExpression(R"(-?\d*\.?\d*(e[-+]?\d{1,2})?)"), field));
        const auto show = [=, this] {
            const std::optional<double>& value = spec_.panels[which->currentIndex()].*limit;
            field->setText(value ? qt(number_text(*value)) : QString());
        };
        show();
        connect(which, &QComboBox::currentIndexChanged, field, show);
        connect(this, &FigureEditor::limits_replaced, field, show);
        connect(field, &QLineEdit::textEdited, this, [=, this](const QString& text) {
            spec_.panels[which->currentIndex()].*limit = parse_number(text.toStdString());
            Q_EMIT edited();
        });
        layout->addWidget(field);
    }
    return row;
}

void FigureEditor::add_legend_fields(const Figure& figure) {
    const Legend legend(figure, 0, paper_look(10, true));
    if (!legend.entries().empty()) {
        form_->addRow(make_label("Legend", "title"));
    }
    for (const Legend::Entry& entry : legend.entries()) {
        const std::string& label = entry.key.label;
        auto* field = new QLineEdit(qt(spec_.labels.contains(label) ? spec_.labels.at(label) : label));
        field->setObjectName("legend_" + qt(label));
        field->setPlaceholderText(qt(label) + " (left out)");
        connect(field, &QLineEdit::textEdited, this, [this, label](const QString& text) {
            spec_.labels[label] = text.toStdString();
            Q_EMIT edited();
        });
        form_->addRow(field);
    }
}

} // namespace eigenscope::widgets
