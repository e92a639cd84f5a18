#include "widgets/window/workspace_view.hpp"

#include "widgets/pages/page.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/window/mirror_bar.hpp"
#include "widgets/window/run_panel.hpp"
#include "widgets/window/timeline.hpp"

#include <QBoxLayout>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>
#include <QTimer>

namespace eigenscope::widgets {
namespace {

const char* const no_runs_text = "This workspace has no runs yet. Choose File › New study to start some.";

} // namespace

WorkspaceView::WorkspaceView(const store::Workspace& workspace, std::shared_ptr<const results::Contents> contents,
                             const std::filesystem::path& program)
    : state_(workspace, std::move(contents), program), control_(state_, program), splitter_(new QSplitter),
      run_panel_(new RunPanel(state_, control_)), tabs_(new QTabBar), pages_(new QStackedWidget),
      timeline_(new Timeline(state_)), waiting_(make_label(no_runs_text, "muted")) {
    setObjectName("workspace_view");
    tabs_->setObjectName("pages");
    tabs_->setExpanding(false);
    tabs_->setDrawBase(false);
    for (const PageMaker& page : page_makers()) {
        tabs_->addTab(qt(page.title));
    }
    const bool finished =
        state_.study() != nullptr && std::ranges::all_of(state_.study()->runs, [this](const store::StudyRun& run) {
            const store::Status status = state_.source().record(run.id).status;
            return status == store::Status::finished || status == store::Status::error;
        });
    if (!finished) {
        show_page("training");
    }
    // The first page is made in a later turn of the event loop, so that opening never stalls the window for long.
    QTimer::singleShot(1, this, [this] { turn_to(tabs_->currentIndex()); });
    auto* right = new QVBoxLayout(new QWidget);
    right->setContentsMargins({});
    right->setSpacing(0);
    right->addWidget(tabs_);
    right->addWidget(pages_, 1);
    right->addSpacing(6);
    right->addWidget(timeline_);
    timeline_->setVisible(!finished);
    splitter_->addWidget(run_panel_);
    splitter_->addWidget(right->parentWidget());
    splitter_->setCollapsible(1, false);
    splitter_->setStretchFactor(1, 1);
    splitter_->setSizes({20 * fontInfo().pixelSize(), 2000});
    splitter_->restoreState(QSettings().value("layout/splitter").toByteArray());
    waiting_->setObjectName("waiting");
    waiting_->setAlignment(Qt::AlignCenter);
    waiting_->setWordWrap(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 6, 10, 2);
    layout->addWidget(new MirrorBar(control_));
    layout->addWidget(splitter_);
    layout->addWidget(waiting_);

    connect(tabs_, &QTabBar::currentChanged, this, [this](int index) {
        turn_to(index);
        timeline_->setVisible(current_page().uses_timeline());
    });
    connect(&state_, &ViewState::details_requested, this, [this] { show_page("details"); });
    connect(&state_, &ViewState::view_requested, this, [this](const results::View& view) {
        show_page(view.page);
        current_page().turn_to(view);
    });
    connect(&state_, &ViewState::changed, this, [this] { refresh(); });
    connect(&control_, &RunControl::activity_changed, this, [this](const QString& line) {
        waiting_->setText(line.isEmpty() ? no_runs_text : "Preparing the study\n\n" + line);
    });
    connect(splitter_, &QSplitter::splitterMoved, this,
            [this] { QSettings().setValue("layout/splitter", splitter_->saveState()); });
    refresh();
}

WorkspaceView::~WorkspaceView() {
    // The views refer to `state_`, which as a member would otherwise be destroyed before them.
    delete splitter_;
}

void WorkspaceView::turn_to(int index) {
    // Making all pages at once would stall the window when a workspace opens.
    if (!made_pages_.contains(index)) {
        made_pages_[index] = page_makers().at(index).make(state_);
        pages_->addWidget(made_pages_[index]);
    }
    pages_->setCurrentWidget(made_pages_[index]);
}

Page& WorkspaceView::current_page() {
    turn_to(tabs_->currentIndex());
    return dynamic_cast<Page&>(*pages_->currentWidget());
}

void WorkspaceView::show_page(std::string_view name) {
    tabs_->setCurrentIndex(&find_page(name) - page_makers().data());
}

void WorkspaceView::refresh() {
    splitter_->setVisible(state_.study() != nullptr);
    waiting_->setVisible(state_.study() == nullptr);
}

} // namespace eigenscope::widgets
