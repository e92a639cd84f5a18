#include "widgets/pages/typed_text_bar.hpp"

#include "core/base/strings.hpp"
#include "widgets/plot/theme.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <cmath>

namespace eigenscope::widgets {

TypedTextBar::TypedTextBar(ViewState& state, std::function<void(const TypedText&)> mark)
    : state_(state), mark_(std::move(mark)), text_(new QLineEdit), pair_(new QLineEdit),
      asking_([this](const QString& error) { answer_->setText(error); }) {
    text_->setObjectName("typed_text");
    text_->setPlaceholderText("Try a text of your own");
    text_->setToolTip(
        plain_tip("Press Enter to see each method's prediction, and the text's place and neighbours on the maps"));
    pair_->setObjectName("typed_pair");
    pair_->setPlaceholderText("The second text of the pair");
    pair_->hide();
    answer_->setObjectName("typed_answer");
    answer_->setWordWrap(true);
    answer_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    answer_->hide();
    auto* fields = new QVBoxLayout;
    for (QLineEdit* field : {text_, pair_}) {
        field->setClearButtonEnabled(true);
        fields->addWidget(field);
        connect(field, &QLineEdit::returnPressed, this, [this] {
            const bool whole =
                !text_->text().trimmed().isEmpty() && (pair_->isHidden() || !pair_->text().trimmed().isEmpty());
            if (!whole) {
                (text_->text().trimmed().isEmpty() ? text_ : pair_)->setFocus();
                return;
            }
            entered_ = {text_->text().toStdString(),
                        pair_->isHidden() ? std::nullopt : std::optional(pair_->text().toStdString())};
            ask();
        });
        connect(field, &QLineEdit::textChanged, this, [this] {
            entered_.reset();
            ask();
        });
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addLayout(fields);
    layout->addWidget(answer_);
}

void TypedTextBar::set_maps(std::vector<results::PanelSpec> specs, Figure figure) {
    const auto same_points = [](const auto& one, const auto& other) {
        return one->scatter.points == other->scatter.points;
    };
    const bool moved = !std::ranges::equal(figure.panels, figure_.panels, same_points);
    specs_ = std::move(specs);
    figure_ = std::move(figure);
    for (const auto& panel : figure_.panels) {
        if (const auto& rows = panel->scatter.rows; rows && !rows->empty()) {
            pair_->setVisible(rows->front().text_pair.has_value());
        }
    }
    if (entered_ && entered_->text_pair.has_value() == pair_->isHidden()) {
        entered_.reset();
    }
    if (moved) {
        ask();
    }
}

void TypedTextBar::ask() {
    mark_({});
    asking_.cancel();
    if (!entered_) {
        answer_->clear();
        answer_->hide();
        return;
    }
    answer_->setText("Asking the models…");
    answer_->show();
    asking_.start(
        [source = state_.source(), inference = state_.inference(), text = *entered_, maps = specs_,
         shown = figure_](const Progress& progress, const BackgroundWork::Post&) {
            return try_text(source, *inference, text, maps, shown, progress);
        },
        [this](const TypedText& typed) { show_answer(typed); });
}

void TypedTextBar::show_answer(const TypedText& typed) {
    std::vector<std::string> parts;
    parts.reserve(typed.predictions.size() + 1);
    for (const auto& [run, words, confidence] : typed.predictions) {
        if (!words.empty()) {
            parts.push_back(fmt::format("{}: {}{}", run, words,
                                        std::isnan(confidence) ? "" : fmt::format(" ({:.2f})", confidence)));
        }
    }
    const bool all_placed = std::ranges::all_of(typed.places, [](const auto& place) { return place.has_value(); });
    parts.emplace_back(all_placed ? "A star marks the text on each map"
                                  : "The text can be placed only on maps of the first or last step, whose weights are "
                                    "kept");
    answer_->setText(qt(join(parts, "\n")));
    mark_(typed);
}

} // namespace eigenscope::widgets
