#include "widgets/window/start_page.hpp"

#include "widgets/plot/controls.hpp"
#include "widgets/plot/theme.hpp"

#include <QBoxLayout>
#include <QDir>
#include <QGridLayout>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QSettings>

namespace eigenscope::widgets {
namespace {

constexpr int most_recent_workspaces = 6;

QLabel* make_picture(const QString& name, int size) {
    // The icon is painted afresh each time, so that it follows the theme.
    class Picture : public QLabel {
    public:
        explicit Picture(QIcon picture) : picture_(std::move(picture)) {}

    protected:
        void paintEvent(QPaintEvent*) override {
            QPainter painter(this);
            picture_.paint(&painter, rect());
        }

    private:
        QIcon picture_;
    };
    auto* label = new Picture(icon(name));
    label->setFixedSize(size, size);
    return label;
}

QPushButton* make_tile(const QString& name, const QString& icon_name, const QString& title, const QString& text) {
    auto* tile = new QPushButton;
    tile->setObjectName(name);
    tile->setAccessibleName(title);
    tile->setProperty("role", "tile");
    tile->setCursor(Qt::PointingHandCursor);
    tile->setFixedHeight(6 * tile->fontMetrics().height() + 8);
    QLabel* explanation = make_label(text, "muted");
    explanation->setWordWrap(true);
    explanation->setAlignment(Qt::AlignTop);
    auto* layout = new QGridLayout(tile);
    layout->setContentsMargins(16, 14, 14, 8);
    layout->setHorizontalSpacing(14);
    layout->addWidget(make_picture(icon_name, 26), 0, 0, 2, 1, Qt::AlignTop);
    layout->addWidget(make_label(title, "heading"), 0, 1);
    layout->addWidget(explanation, 1, 1);
    layout->setRowStretch(1, 1);
    return tile;
}

} // namespace

StartPage::StartPage() : recent_title_(make_label("Recent workspaces", "title")), recent_(new QListWidget) {
    recent_->setObjectName("recent");
    recent_->setCursor(Qt::PointingHandCursor);
    recent_->setTextElideMode(Qt::ElideMiddle);
    recent_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        connect(recent_, signal, this, [this](const QListWidgetItem* item) {
            Q_EMIT workspace_requested(item->data(Qt::UserRole).toString());
        });
    }
    auto* heading = new QGridLayout;
    heading->setHorizontalSpacing(16);
    heading->setVerticalSpacing(0);
    heading->addWidget(make_picture("eigenscope", 60), 0, 0, 2, 1);
    heading->addWidget(make_label("Eigenscope", "display"), 0, 1);
    heading->addWidget(make_label("Fine-tune an encoder, and watch what that does to its representations.", "muted"), 1,
                       1);

    auto* column = new QVBoxLayout(new QWidget);
    column->parentWidget()->setFixedWidth(56 * fontInfo().pixelSize());
    column->addStretch(2);
    column->addLayout(heading);
    column->addSpacing(22);
    column->addLayout(make_choices());
    column->addSpacing(18);
    column->addWidget(recent_title_);
    column->addWidget(recent_);
    column->addStretch(3);
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(column->parentWidget());
}

QLayout* StartPage::make_choices() {
    auto* grid = new QGridLayout;
    grid->setSpacing(12);
    const auto add = [&](QPushButton* tile, void (StartPage::*signal)()) {
        connect(tile, &QPushButton::clicked, this, signal);
        // The first tile takes a whole row.
        const int index = grid->count() + 1;
        grid->addWidget(tile, index / 2, index == 1 ? 0 : index % 2, 1, index == 1 ? 2 : 1);
    };
    add(make_tile("start_comparison", "compare", "Compare models",
                  "Name a base model, its fine-tuned version and some texts, to see what was lost and where it "
                  "changed. Nothing is trained."),
        &StartPage::comparison_requested);
    add(make_tile("start_demo", "play", "Run the demo",
                  "See fine-tuning break a help search, and REPINA keep it. Downloads a small model once."),
        &StartPage::demo_requested);
    add(make_tile("start_study", "add", "New study",
                  "Choose a model, your data, the methods to compare and their seeds."),
        &StartPage::new_study_requested);
    add(make_tile("start_workspace", "folder", "Open a workspace",
                  "Explore finished runs, or follow those that are training."),
        &StartPage::browse_requested);
    add(make_tile("start_embeddings", "map", "Open embeddings",
                  "Map and measure your own .npy, .npz, TSV or HDF5 vectors. You can also drop files here."),
        &StartPage::embeddings_requested);
    return grid;
}

void StartPage::remember_workspace(const QString& folder) {
    QStringList folders = QSettings().value("recent").toStringList();
    folders.removeAll(folder);
    folders.prepend(folder);
    QSettings().setValue("recent", QStringList(folders.mid(0, most_recent_workspaces)));
}

void StartPage::showEvent(QShowEvent*) {
    recent_->clear();
    for (const QString& folder : QSettings().value("recent").toStringList()) {
        auto* item = new QListWidgetItem(icon("folder"), QDir(folder).dirName() + "   —   " + folder, recent_);
        item->setData(Qt::UserRole, folder);
    }
    recent_title_->setVisible(recent_->count() > 0);
    recent_->setVisible(recent_->count() > 0);
    recent_->setFixedHeight(recent_->count() * std::max(recent_->sizeHintForRow(0), 0) + 6);
}

} // namespace eigenscope::widgets
