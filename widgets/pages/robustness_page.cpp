#include "widgets/pages/robustness_page.hpp"

#include "core/results/wording/names.hpp"
#include "widgets/pages/challenge_pane.hpp"
#include "widgets/pages/direct_probe_pane.hpp"
#include "widgets/pages/results_page.hpp"
#include "widgets/pages/study_actions.hpp"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QPushButton>
#include <QStackedWidget>

namespace eigenscope::widgets {

RobustnessPage::RobustnessPage(ViewState& state)
    : state_(state), panes_(new QStackedWidget), hint_(new ElidedLabel("muted")),
      decouple_(new QPushButton("Retrain heads")), staging_([this](const QString& error) {
          decouple_->setEnabled(true);
          Q_EMIT state_.failed(error);
      }) {
    setObjectName("robustness");
    auto* top = new QHBoxLayout;
    auto* switches = new QButtonGroup(this);
    const auto add_pane = [&](const QString& name, const QString& title, Page* pane) {
        auto* button = new QToolButton;
        button->setObjectName(name);
        button->setText(title);
        button->setCheckable(true);
        button->setChecked(panes_->count() == 0);
        switches->addButton(button, panes_->addWidget(pane));
        top->addWidget(button);
    };
    add_pane("show_robustness_tables", "Tables and plots", new ResultsPage(state, results::Topic::robustness));
    add_pane("show_challenge_maps", "Maps by set", new ChallengePane(state));
    add_pane("show_directprobe", "DirectProbe", new DirectProbePane(state));
    connect(switches, &QButtonGroup::idClicked, panes_, &QStackedWidget::setCurrentIndex);

    hint_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    top->addSpacing(12);
    top->addWidget(hint_, 1);
    decouple_->setObjectName("decouple");
    decouple_->setToolTip(
        plain_tip("Freezes each finished encoder and trains fresh heads on it, plain and debiased, to "
                  "split the gap between the classifier and the representation. It adds "
                  "decouple = true to the study, and trains the debiased runs that this needs."));
    connect(decouple_, &QPushButton::clicked, this, [this] { decouple(); });
    top->addWidget(decouple_);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 6, 0, 0);
    column->setSpacing(0);
    column->addLayout(top);
    column->addWidget(panes_, 1);
    connect(&state, &ViewState::changed, this, [this] { refresh(); });
    connect(&state, &ViewState::launch_activity_changed, this,
            [this](const QString& line) { decouple_->setEnabled(line.isEmpty()); });
    refresh();
}

void RobustnessPage::export_page() {
    dynamic_cast<Page&>(*panes_->currentWidget()).export_page();
}

void RobustnessPage::refresh() {
    const store::RunRecord* run = state_.first_run();
    const bool has_challenge = run != nullptr && results::compared_splits(run->configuration.task.splits).size() > 1;
    hint_->set_text(has_challenge ? "" : "This task has no challenge set.");
    decouple_->setVisible(has_challenge && !state_.study()->source.empty());
}

void RobustnessPage::decouple() {
    decouple_->setEnabled(false);
    launch_edited(state_, staging_, [](study::StudyFile& study) { study.decouple = true; });
}

void RobustnessPage::turn_to(const results::View& view) {
    findChild<QToolButton*>("show_robustness_tables")->click();
    dynamic_cast<Page&>(*panes_->currentWidget()).turn_to(view);
}

PageMaker declare_robustness_page() {
    return {"robustness", "Robustness", make_page<RobustnessPage>};
}

} // namespace eigenscope::widgets
