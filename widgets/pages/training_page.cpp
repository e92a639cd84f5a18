#include "widgets/pages/training_page.hpp"

#include "core/results/query/quantities.hpp"
#include "widgets/pages/options.hpp"

#include <QSettings>
#include <QSlider>

namespace eigenscope::widgets {
namespace {

std::vector<Option> chart_options() {
    std::vector<Option> options;
    results::Quantity::Origin origin = results::Quantity::Origin::update;
    for (const results::Quantity& quantity : results::quantities()) {
        if (std::exchange(origin, quantity.origin) != quantity.origin) {
            options.emplace_back();
            if (origin == results::Quantity::Origin::probe_rows) {
                options.push_back({"spectrum", "Top-20 eigenvalues",
                                   "The largest eigenvalues of the probe rows' uncentred Gram matrix, compared with "
                                   "the pre-trained model's."});
            } else if (origin == results::Quantity::Origin::training_batches) {
                options.push_back({"batches_spectrum", "Top-20 of batches", quantity.reading()});
            }
        }
        options.push_back({quantity.name, quantity.title, quantity.reading()});
    }
    return options;
}

} // namespace

TrainingPage::TrainingPage(ViewState& state) : PanelPage(state, "training") {
    auto* smoothing = new QSlider(Qt::Horizontal);
    smoothing->setObjectName("smoothing");
    smoothing->setRange(0, 99);
    smoothing->setValue(std::lround(100 * smoothing_));
    smoothing->setFixedWidth(130);
    smoothing->setToolTip("How strongly per-step curves are smoothed with an exponential moving average");
    add_control("Smoothing", smoothing);
    connect(smoothing, &QSlider::valueChanged, this, [this](int value) {
        smoothing_ = value / 100.0;
        for (PanelCard* card : cards()) {
            card->set(&results::PanelSpec::smoothing, smoothing_);
        }
    });
    auto* layer = new Chooser("layer", layer_options(state));
    add_control("Vectors of", layer);
    connect(layer, &QComboBox::currentIndexChanged, this, [this, layer] {
        layer_ = layer->count() > 0 ? std::stoi(layer->key()) : layer_;
        for (PanelCard* card : cards()) {
            card->set(&results::PanelSpec::layer, layer_);
        }
    });
    connect(&state, &ViewState::changed, this, [layer, &state] { layer->set_options(layer_options(state)); });

    add_control({}, make_label("  Bands are ± 1 SD over seeds", "muted"));
    const QStringList usual{"task_loss", "rankme",  "score",          "spectrum",      "gm_5",
                            "mean_norm", "penalty", "gradient_ratio", "batches_rankme"};
    const QStringList remembered = QSettings().value("layout/training").toStringList();
    for (const QString& key : remembered.size() == usual.size() ? remembered : usual) {
        add_chosen_card(key.toStdString());
    }
}

results::PanelSpec TrainingPage::spec_for(const std::string& key) const {
    results::PanelSpec spec{.quantity = key, .layer = layer_, .smoothing = smoothing_, .log = key == "gradient_ratio"};
    if (key.ends_with("spectrum")) {
        spec.kind = "spectrum";
        spec.quantity = key == "spectrum" ? "" : "batches";
        spec.log = true;
    }
    return spec;
}

void TrainingPage::add_chosen_card(const std::string& key) {
    auto* heading = new Chooser("quantity", chart_options());
    heading->setProperty("role", "title");
    heading->set_key(key);
    PanelCard* card = add_card(spec_for(heading->key()));
    card->set_heading(heading);
    headings_.push_back(heading);
    connect(heading, &QComboBox::activated, this, [this, card, heading] {
        card->set_spec(spec_for(heading->key()));
        remember_choices();
    });
}

void TrainingPage::remember_choices() const {
    QStringList keys;
    for (const Chooser* heading : headings_) {
        keys << qt(heading->key());
    }
    QSettings().setValue("layout/training", keys);
}

PageMaker declare_training_page() {
    return {"training", "Training", make_page<TrainingPage>};
}

} // namespace eigenscope::widgets
