#include "widgets/form/launch_panel.hpp"

#include "core/store/workspace.hpp"
#include "widgets/form/dialogs.hpp"
#include "widgets/form/field.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/qt_text.hpp"

#include <QBoxLayout>
#include <QDir>
#include <QEvent>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollBar>
#include <QStackedWidget>
#include <QTabBar>
#include <QTextBrowser>
#include <QToolButton>

namespace eigenscope::form {
namespace {

constexpr int panel_width = 360;
constexpr int progress_steps = 1000;

QPushButton* named_button(const QString& name, const QString& text) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    return button;
}

QString paragraph(const std::string& text, const QColor& colour) {
    return QString(R"(<p style="color: %1; margin: 0 0 8px 0">%2</p>)")
        .arg(colour.name(QColor::HexArgb), qt(text).toHtmlEscaped().replace('\n', "<br>"));
}

} // namespace

LaunchPanel::LaunchPanel(Draft& draft)
    : headline_(heading_label({})), detail_(new QTextBrowser), progress_(new QProgressBar),
      cancel_(named_button("cancel_check", "Cancel")), check_again_(named_button("check_again", "Check again")),
      download_(named_button("download", "Download")),
      data_folder_(named_button("use_data_folder", "I have the files…")),
      show_field_(named_button("show_field", "Show the field")), toml_(new QPlainTextEdit),
      launch_(named_button("launch", "Launch")) {
    toml_->setObjectName("toml");
    toml_->setReadOnly(true);
    toml_->setFrameShape(QFrame::NoFrame);
    toml_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    auto* tabs = new QTabBar;
    tabs->setObjectName("launch_tabs");
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    auto* pages = new QStackedWidget;
    pages->setProperty("role", "card");
    pages->setContentsMargins(3, 3, 3, 3);
    for (const auto& [title, page] :
         {std::pair<const char*, QWidget*>{"Before launch", check_page()}, {"Study file", toml_}}) {
        tabs->addTab(title);
        pages->addWidget(page);
    }
    connect(tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);

    workspace_ = new Field(draft, {"workspace", "Workspace"},
                           {[] { return std::string(); },
                            [this, &draft](const std::string& text) { chosen_workspace_ = draft.absolute(text); }});
    workspace_->setToolTip("<p>The folder that the runs go to. Studies that share one reuse each other's runs.</p>");
    workspace_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    connect(workspace_->add_button("workspace_browse", "Browse…", "Choose it in a dialog"), &QToolButton::clicked, this,
            [this] {
                choose_path(this, "Workspace", PathKind::folder, workspace().parent_path(),
                            [this](const std::string& folder) { set_workspace(folder); });
            });
    launch_->setProperty("primary", true);
    launch_->setMinimumHeight(36);
    launch_->setShortcut(Qt::CTRL | Qt::Key_Return);
    launch_->setToolTip("Ctrl+Enter");

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 0, 14, 12);
    column->addWidget(tabs);
    column->addWidget(pages, 1);
    column->addWidget(workspace_);
    column->addWidget(launch_);
    setFixedWidth(panel_width);

    connect(launch_, &QPushButton::clicked, this, &LaunchPanel::launch_clicked);
    connect(cancel_, &QPushButton::clicked, this, &LaunchPanel::cancel_clicked);
    connect(check_again_, &QPushButton::clicked, this, &LaunchPanel::check_again_clicked);
    connect(download_, &QPushButton::clicked, this, &LaunchPanel::download_clicked);
    connect(data_folder_, &QPushButton::clicked, this, &LaunchPanel::data_folder_clicked);
    connect(show_field_, &QPushButton::clicked, this, &LaunchPanel::show_field_clicked);
}

QWidget* LaunchPanel::check_page() {
    headline_->setObjectName("verdict");
    detail_->setObjectName("verdict_detail");
    detail_->setFrameShape(QFrame::NoFrame);
    detail_->viewport()->setAutoFillBackground(false);
    detail_->document()->setDocumentMargin(0);
    detail_->setFocusPolicy(Qt::ClickFocus);
    progress_->setTextVisible(false);

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(progress_, 1);
    for (auto* button : {cancel_, download_, data_folder_, show_field_, check_again_}) {
        buttons->addWidget(button);
    }
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->addWidget(headline_);
    column->addWidget(detail_, 1);
    column->addLayout(buttons);
    return page;
}

std::filesystem::path LaunchPanel::workspace() const {
    return chosen_workspace_.empty() ? default_workspace_ : std::filesystem::path(chosen_workspace_);
}

void LaunchPanel::set_workspace(const std::filesystem::path& folder) {
    workspace_->set_text(std::filesystem::absolute(folder));
}

void LaunchPanel::show_study(const std::string& name, const std::string& toml) {
    default_workspace_ = default_workspace(name);
    const auto below_home = default_workspace_.lexically_relative(QDir::homePath().toStdString());
    workspace_->set_placeholder("~/" + below_home.string());
    const int scrolled = toml_->verticalScrollBar()->value();
    toml_->setPlainText(qt(toml));
    toml_->verticalScrollBar()->setValue(scrolled);
}

void LaunchPanel::show_verdict(const launch::Verdict& verdict, bool points_to_field) {
    using enum launch::Verdict::State;
    verdict_ = verdict;
    write_verdict();
    const auto state = verdict.state;
    progress_->setRange(0, 0);
    progress_->setVisible(state == checking);
    cancel_->setVisible(state == checking);
    download_->setVisible(state == needs_download);
    data_folder_->setVisible(state == needs_download);
    show_field_->setVisible(points_to_field);
    check_again_->setVisible(state == cancelled || state == refused || state == ready);
    launch_->setEnabled(state == ready);
}

void LaunchPanel::show_progress(const QString& activity, double share) {
    if (verdict_.state != launch::Verdict::State::checking) {
        return;
    }
    verdict_.detail = activity.toStdString();
    write_verdict();
    progress_->setRange(0, share < 0 ? 0 : progress_steps);
    progress_->setValue(static_cast<int>(share * progress_steps));
}

void LaunchPanel::write_verdict() {
    headline_->setText(qt(verdict_.headline));
    const auto emphasis = verdict_.state == launch::Verdict::State::refused ? Emphasis::error : Emphasis::plain;
    auto html = paragraph(verdict_.detail, colour_of(emphasis, palette()));
    if (!verdict_.notes.empty()) {
        html += R"(<p style="margin: 8px 0 6px 0"><b>Notes</b></p>)";
    }
    for (const auto& note : verdict_.notes) {
        html += paragraph(note, colour_of(Emphasis::muted, palette()));
    }
    detail_->setHtml(html);
}

void LaunchPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        write_verdict();
    }
    QWidget::changeEvent(event);
}

} // namespace eigenscope::form
