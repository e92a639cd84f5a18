#include "widgets/pages/panel_card.hpp"

#include "core/results/figures/draw.hpp"
#include "widgets/pages/export_dialog.hpp"
#include "widgets/pages/map_view.hpp"

#include <QBoxLayout>
#include <cmath>

namespace eigenscope::widgets {
namespace {

/// Whether two panels have the same axes, so that a zoom can be kept from one to the other.
bool same_axes(results::PanelSpec a, const results::PanelSpec& b) {
    a.smoothing = b.smoothing;
    a.colour_by = b.colour_by;
    a.step = b.step;
    return a == b;
}

} // namespace

PanelCard::PanelCard(ViewState& state, results::PanelSpec spec)
    : state_(state), spec_(std::move(spec)), view_(spec_.kind == "map" ? new MapView(state) : new PanelView),
      header_(new QHBoxLayout), work_([this](const QString& error) { show_panel({.message = error.toStdString()}); }) {
    setProperty("role", "card");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 3, 4, 4);
    layout->setSpacing(0);
    layout->addLayout(header_);
    layout->addWidget(view_, 1);
    header_->addWidget(title_, 3);
    if (spec_.kind == "map") {
        layout->addWidget(note_);
    } else {
        note_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        header_->addWidget(note_, 2);
        header_->addSpacing(4);
    }
    if (spec_.kind == "curve" || spec_.kind == "spectrum") {
        log_ = make_tool("log", {}, "Logarithmic scale", [this] { set(&results::PanelSpec::log, !spec_.log); });
        log_->setText("log");
        log_->setToolButtonStyle(Qt::ToolButtonTextOnly);
        log_->setCheckable(true);
        log_->setChecked(spec_.log);
        header_->addWidget(log_);
    }
    QToolButton* enlarge = make_tool("enlarge", "enlarge", "Fill the page with this panel", {});
    enlarge->setCheckable(true);
    connect(enlarge, &QToolButton::toggled, this, &PanelCard::enlarge_toggled);
    header_->addWidget(enlarge);
    header_->addWidget(make_tool("export_panel", "export", "Export this panel", [this] {
        const std::string name = spec_.kind == "curve" ? spec_.quantity : spec_.kind;
        open_export_dialog(state_, {name, state_.source().selection, {shown_spec()}}, this, {zoomed_spec()});
    }));
    connect(&state, &ViewState::changed, this, &PanelCard::refresh);
}

void PanelCard::set_heading(QWidget* heading) {
    title_->hide();
    header_->insertWidget(0, heading);
}

void PanelCard::add_tool(QWidget* tool) {
    header_->insertWidget(header_->count() - 2, tool);
}

void PanelCard::set_spec(results::PanelSpec spec) {
    spec_ = std::move(spec);
    if (log_ != nullptr) {
        log_->setChecked(spec_.log);
    }
    refresh();
}

results::PanelSpec PanelCard::zoomed_spec() const {
    results::PanelSpec shown = shown_spec();
    if (const std::optional<Limits>& zoom = view_->zoom()) {
        shown.x_minimum = zoom->x.low;
        shown.x_maximum = zoom->x.high;
        shown.y_minimum = shown.log ? std::pow(10, zoom->y.low) : zoom->y.low;
        shown.y_maximum = shown.log ? std::pow(10, zoom->y.high) : zoom->y.high;
    }
    return shown;
}

void PanelCard::cancel() {
    if (work_.busy()) {
        work_.cancel();
        show_panel({.title = view_->panel()->title,
                    .message = "Cancelled. Change a setting or reset the panes to start again."});
    }
}

void PanelCard::showEvent(QShowEvent*) {
    refresh();
}

void PanelCard::refresh() {
    if (!isVisible()) {
        return;
    }
    if (spec_.kind == "curve") {
        view_->set_mark(state_.step() == results::last_step ? std::nullopt : std::optional(QPointF(state_.step(), 0)));
    }
    const std::pair wanted(state_.resolved(spec_), state_.source().selection);
    const std::uint64_t stamp = state_.stamp_of(wanted.first);
    // New data waits for the drawing in progress. Otherwise a live run would cancel every drawing before it ends.
    if (asked_ == wanted && (stamp == asked_stamp_ || work_.busy())) {
        return;
    }
    if (asked_ && (!same_axes(asked_->first, wanted.first) || asked_->second.condition != wanted.second.condition)) {
        view_->set_zoom({});
    }
    if (asked_ != wanted) {
        note_->set_text("drawing…");
    }
    asked_ = wanted;
    asked_stamp_ = stamp;
    work_.start(
        [this, source = state_.source(), inference = state_.inference(),
         spec = wanted.first](Progress progress, const BackgroundWork::Post& post) {
            if (spec.kind == "map") {
                progress.on_advance = [&](std::string_view activity, std::uint64_t done, std::uint64_t total) {
                    const std::string share = total > 0 ? fmt::format(", {}%", 100 * done / total) : "…";
                    post([this, text = qt(std::string(activity) + share)] { note_->set_text(text); });
                };
            }
            return results::draw_provided_panel(
                source, spec, inference->layer_provider(), progress, [&](widgets::Panel early) {
                    post([this, early = std::make_shared<widgets::Panel>(std::move(early))] {
                        show_panel(std::move(*early));
                    });
                });
        },
        [this](widgets::Panel panel) {
            show_panel(std::move(panel));
            refresh();
        });
    Q_EMIT started();
}

void PanelCard::show_panel(widgets::Panel panel) {
    title_->set_text(qt(panel.title.empty() ? panel.y.label : panel.title));
    note_->set_text(qt(panel.note));
    if (!panel.scatter.points.empty()) {
        note_->setToolTip(plain_tip(
            qt(panel.note) + "\nn is the number of rows on the map, out of all rows in the split. perp. is t-SNE's "
                             "perplexity. Trust is trustworthiness, which is 1 if each point's 10 nearest neighbours "
                             "on the map are also its nearest among the vectors, and about 0.5 for a random map. "
                             "Double-click a label to rename it."));
    }
    view_->set_panel(std::make_shared<widgets::Panel>(std::move(panel)));
    Q_EMIT drawn();
}

} // namespace eigenscope::widgets
