#include "widgets/pages/trade_off_card.hpp"

#include "core/results/statistics/retention.hpp"
#include "widgets/pages/export_dialog.hpp"
#include "widgets/pages/mix_dialog.hpp"
#include "widgets/plot/legend_view.hpp"
#include "widgets/plot/panel_view.hpp"

#include <QBoxLayout>
#include <QMenu>

namespace eigenscope::widgets {

TradeOffCard::TradeOffCard(ViewState& state)
    : state_(state), legend_(new LegendView), view_(new PanelView),
      trace_(make_text_tool("trace_run", "back", "Trace a run back", {})),
      cancel_(make_text_tool("cancel_trace", "stop", "Cancel",
                             [this] {
                                 tracing_.cancel();
                                 show_progress({});
                             })),
      tracing_([this](const QString& error) {
          show_progress({});
          Q_EMIT state_.failed(error);
      }) {
    setProperty("role", "card");
    view_->setObjectName("trade_off");
    note_->setObjectName("trade_off_note");
    note_->setWordWrap(true);
    trace_->setToolTip(plain_tip("Scores mixes of a finished run's weights and the pre-trained ones, without training. "
                                 "You can then export any of them."));
    auto* menu = new QMenu(trace_);
    trace_->setMenu(menu);
    trace_->setPopupMode(QToolButton::InstantPopup);
    cancel_->hide();

    auto* header = new QHBoxLayout;
    header->addWidget(title_, 1);
    header->addWidget(trace_);
    header->addWidget(cancel_);
    header->addWidget(make_tool("export_trade_off", "export", "Export this plot", [this] {
        open_export_dialog(
            state_, {figure_.name, {state_.source().selection.study}, {{.kind = "summary", .quantity = figure_.name}}},
            this);
    }));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 4, 6, 6);
    layout->setSpacing(2);
    layout->addLayout(header);
    layout->addWidget(legend_);
    layout->addWidget(view_, 1);
    layout->addWidget(note_);

    connect(menu, &QMenu::aboutToShow, this, [this, menu] { list_runs(*menu); });
    connect(view_, &PanelView::clicked, this, &TradeOffCard::take);
}

void TradeOffCard::set_figure(results::SummaryFigure figure) {
    if (figure.name != figure_.name) {
        view_->set_zoom({});
    }
    figure_ = std::move(figure);
    title_->set_text(qt(figure_.panel.note));
    view_->set_panel(std::make_shared<results::Panel>(figure_.panel));
    legend_->set_figure({{view_->panel()}});
    if (!tracing_.busy()) {
        show_progress({});
    }
}

void TradeOffCard::list_runs(QMenu& menu) {
    menu.clear();
    const results::Source& source = state_.source();
    const results::RunSelection all{source.selection.study, source.selection.condition};
    for (const results::Group& group : results::groups_of(state_.contents(), all)) {
        for (const std::string& id : group.runs) {
            if (results::can_trace(source, id)) {
                const std::string label = results::run_label(state_.contents(), all, id);
                menu.addAction(qt(label).replace('&', "&&"), this, [this, id, label] { trace(id, label); });
            }
        }
    }
    if (menu.isEmpty()) {
        menu.addAction("No finished run has kept its weights")->setEnabled(false);
    }
}

void TradeOffCard::trace(const std::string& run, const std::string& label) {
    const std::string words = fmt::format("Tracing {} back to the pre-trained weights…", label);
    tracing_.start(
        [this, inference = state_.inference(), run, words](Progress progress, const BackgroundWork::Post& post) {
            progress.on_advance = [&](std::string_view line, std::uint64_t, std::uint64_t) {
                post([this, text = qt(fmt::format("{} {}", words, line))] { show_progress(text); });
            };
            inference->trace(run, progress);
            return true;
        },
        // The path appears when the window sees that the run's record has changed.
        [this](bool) { show_progress({}); });
    show_progress(qt(words));
}

void TradeOffCard::show_progress(const QString& words) {
    const bool has_path =
        std::ranges::any_of(figure_.panel.series, [](const Series& own) { return !own.trade_off.run.empty(); });
    const QString caption = qt(figure_.caption).mid(qt(figure_.panel.note).size() + 1).trimmed();
    note_->setText(!words.isEmpty() ? words : caption + (has_path ? " Click a point of it to export that mix." : ""));
    trace_->setVisible(words.isEmpty());
    cancel_->setVisible(!words.isEmpty());
}

void TradeOffCard::take(QPointF place) {
    if (figure_.panel.kind != PanelKind::trade_off) {
        return;
    }
    const Series& series = figure_.panel.series.at(place.toPoint().x());
    if (!series.trade_off.run.empty()) {
        if (state_.contents().runs.contains(series.trade_off.run)) {
            open_mix_dialog(state_, figure_.panel, series, place.toPoint().y(), this);
        }
        return;
    }
    const auto group = std::ranges::find(state_.groups(), series.key.label, &results::Group::series);
    if (group != state_.groups().end()) {
        state_.choose_runs(group->runs);
    }
}

} // namespace eigenscope::widgets
