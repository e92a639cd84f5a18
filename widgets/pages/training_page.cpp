#include "widgets/pages/training_page.hpp"

#include "core/evaluation/retention.hpp"
#include "core/results/query/retention_query.hpp"
#include "widgets/pages/options.hpp"

#include <QSettings>
#include <QSlider>

namespace eigenscope::widgets {
namespace {

/// In a card's key, this separates a quantity of retention from the name of the user's task.
constexpr char task_mark = '/';
/// Each kind of run has cards of its own. This is the setting that remembers the user's choice of them.
QString choices_setting(const std::vector<const store::RunRecord*>& runs) {
    return runs.empty()                                 ? "layout/training_cards"
           : runs.front()->is_lone_checkpoint()         ? "layout/comparison_cards"
           : runs.front()->configuration.task.embedding ? "layout/pair_training_cards"
                                                        : "layout/training_cards";
}

/// The cards that the user last chose, or else the usual ones. A compared model has no loss to show.
QStringList card_choices(const QString& setting) {
    const QStringList usual =
        setting.contains("pair") ? QStringList{"task_loss",  "retention", "score",      "cosines", "retention/",
                                               "separation", "alignment", "uniformity", "rankme"}
        : setting.contains("comparison")
            ? QStringList{"retention",  "retention/",          "cka",      "spectrum", "rankme", "centred_rankme",
                          "anisotropy", "intrinsic_dimension", "mean_norm"}
            : QStringList{"task_loss", "retention", "score",          "spectrum",      "retention/",
                          "rankme",    "penalty",   "gradient_ratio", "batches_rankme"};
    const QStringList remembered = QSettings().value(setting).toStringList();
    return remembered.size() == usual.size() ? remembered : usual;
}

std::vector<Option> own_retention_options(const ViewState& state) {
    std::vector<Option> options;
    for (const store::ValueKey& key : results::retention_sets(state.source(), state.groups())) {
        for (const results::Quantity& quantity : results::quantities()) {
            // A probed task has no neighbours.
            if (quantity.origin == results::Quantity::Origin::retention && key.set != store::general_set &&
                (quantity.name == results::retention_score || key.evaluation == results::retention_score)) {
                options.push_back(
                    {quantity.name + task_mark + key.set, quantity.title + " on " + key.set, quantity.reading()});
            }
        }
    }
    return options;
}

std::vector<Option> chart_options(const std::vector<Option>& own_retention) {
    std::vector<Option> options;
    results::Quantity::Origin origin = results::Quantity::Origin::update;
    for (const results::Quantity& quantity : results::quantities()) {
        if (std::exchange(origin, quantity.origin) != quantity.origin) {
            options.emplace_back();
            if (origin == results::Quantity::Origin::retention) {
                std::ranges::copy(own_retention, std::back_inserter(options));
            } else if (origin == results::Quantity::Origin::pairs) {
                options.insert(options.end() - 1,
                               {"cosines", "Cosines of right and wrong pairs",
                                "Their cumulative distributions on the probe rows, before and after fine-tuning."});
            } else if (origin == results::Quantity::Origin::probe_rows) {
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
    setting_ = choices_setting({});
    choices_ = card_choices(setting_);
    for (const QString& key : choices_) {
        add_chosen_card(key.toStdString());
    }
    follow_runs();
    connect(&state, &ViewState::changed, this, &TrainingPage::follow_runs);
}

void TrainingPage::follow_runs() {
    const auto runs = results::records_of(state().contents(), state().groups());
    if (const QString setting = choices_setting(runs); std::exchange(setting_, setting) != setting) {
        choices_ = card_choices(setting);
    }
    const auto own = own_retention_options(state());
    const auto options = chart_options(own);
    for (std::size_t index = 0; index < headings_.size(); ++index) {
        Chooser* heading = headings_[index];
        const std::string shown = heading->key();
        std::string key = choices_[index].toStdString();
        if (std::ranges::count(options, key, &Option::key) == 0) {
            key = own.empty() ? evaluation::neighbours_kept : own.front().key;
        }
        heading->set_options(options);
        if (key != heading->key()) {
            heading->set_key(key);
        }
        if (key != shown) {
            cards()[index]->set_spec(spec_for(key));
        }
    }
}

results::PanelSpec TrainingPage::spec_for(const std::string& key) const {
    results::PanelSpec spec{.quantity = key, .layer = layer_, .smoothing = smoothing_, .log = key == "gradient_ratio"};
    if (const auto mark = key.find(task_mark); mark != std::string::npos) {
        spec.quantity = key.substr(0, mark);
        spec.task = key.substr(mark + 1);
    } else if (key == "cosines") {
        spec = {.kind = key};
    } else if (key.ends_with("spectrum")) {
        spec.kind = "spectrum";
        spec.quantity = key == "spectrum" ? "" : "batches";
        spec.log = true;
    }
    return spec;
}

void TrainingPage::add_chosen_card(const std::string& key) {
    auto* heading = new Chooser("quantity", chart_options({}));
    heading->setProperty("role", "title");
    heading->set_key(key);
    PanelCard* card = add_card(spec_for(heading->key()));
    card->set_heading(heading);
    connect(heading, &QComboBox::activated, this, [this, card, heading, index = headings_.size()] {
        card->set_spec(spec_for(heading->key()));
        choices_[index] = qt(heading->key());
        QSettings().setValue(setting_, choices_);
    });
    headings_.push_back(heading);
}

PageMaker declare_training_page() {
    return {"training", "Training", make_page<TrainingPage>};
}

} // namespace eigenscope::widgets
