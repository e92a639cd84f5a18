#include "widgets/pages/map_controls.hpp"

#include "core/results/figures/colouring.hpp"
#include "core/spec/splits.hpp"

#include <QHBoxLayout>
#include <QSpinBox>

namespace eigenscope::widgets {
namespace {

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
    : method_(
          new Chooser("map_method",
                      {{"tsne", "t-SNE", "Shows neighbourhoods. It adapts to local scale, and so can hide collapse."},
                       {"pca", "PCA", "Keeps true scale along the two strongest directions, and hides the rest."}},
                      [this](const std::string& key) {
                          settings_.quantity = key;
                          show_settings();
                          Q_EMIT changed();
                      })),
      rows_(new Chooser("map_rows", row_options(true), [this](const std::string& key) { choose_rows(key); })),
      colouring_(new Chooser("colour_by", colouring_options({}, {}),
                             [this](const std::string& key) { choose_colouring(key); })),
      perplexity_(new QSpinBox), seed_(new QSpinBox) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(method_);
    layout->addWidget(rows_);
    const auto add_labelled = [layout](const QString& label, QWidget* control) {
        layout->addSpacing(4);
        layout->addWidget(make_label(label, "muted"));
        layout->addWidget(control);
    };
    const auto add_number = [&]<typename Field>(const QString& name, QSpinBox* number,
                                                Field results::PanelSpec::* field) {
        number->setObjectName(name);
        number->setKeyboardTracking(false);
        connect(number, &QSpinBox::valueChanged, this, [this, field](int value) {
            if (std::exchange(settings_.*field, value) != value) {
                Q_EMIT changed();
            }
        });
        add_labelled(name, number);
    };
    perplexity_->setRange(2, 300);
    perplexity_->setToolTip("Roughly how many neighbours t-SNE keeps close");
    seed_->setRange(0, 99);
    seed_->setToolTip("The same seed gives the same t-SNE");
    show_settings();
    add_number("Perplexity", perplexity_, &results::PanelSpec::perplexity);
    add_number("Seed", seed_, &results::PanelSpec::seed);
    colouring_->setMaximumWidth(160);
    add_labelled("Colour", colouring_);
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
    pane.perplexity = settings_.perplexity;
    pane.seed = settings_.seed;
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
    perplexity_->setValue(settings_.perplexity);
    seed_->setValue(settings_.seed);
    perplexity_->setEnabled(settings_.quantity == "tsne");
    seed_->setEnabled(settings_.quantity == "tsne");
}

} // namespace eigenscope::widgets
