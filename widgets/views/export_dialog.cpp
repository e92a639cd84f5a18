#include "widgets/views/export_dialog.hpp"

#include "core/base/files.hpp"
#include "widgets/explore/draw.hpp"
#include "widgets/figure/export.hpp"
#include "widgets/figure/look.hpp"
#include "widgets/views/job.hpp"
#include "widgets/views/recipe_editor.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDialog>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>

namespace eigenscope::widgets {
namespace {

/// The very picture that a PNG would hold, at the resolution that fits.
class PagePreview : public QWidget {
public:
    void show_page(Figure figure, const PageSetup& page) {
        figure_ = std::move(figure);
        page_ = page;
        image_ = {};
        update();
    }

protected:
    void resizeEvent(QResizeEvent*) override { image_ = {}; }

    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.fillRect(rect(), palette().color(QPalette::Mid));
        if (figure_.panels.empty()) {
            return;
        }
        if (image_.isNull()) {
            const double pixels_per_cm =
                std::min((width() - 32) / page_.width_cm, (height() - 32) / page_.height_for(figure_));
            image_ = figure_image(figure_, page_, pixels_per_cm * 2.54 * devicePixelRatioF());
            image_.setDevicePixelRatio(devicePixelRatioF());
        }
        const QSize margin = (size() - image_.deviceIndependentSize().toSize()) / 2;
        painter.drawImage(margin.width(), margin.height(), image_);
    }

private:
    Figure figure_;
    PageSetup page_;
    QImage image_;
};

class ExportDialog : public QDialog {
public:
    ExportDialog(const ViewState& state, const Recipe& recipe, QWidget* parent)
        : QDialog(parent), source_(state.source()), editor_(new RecipeEditor(recipe)),
          name_(new QLineEdit(qt(recipe.name))) {
        setObjectName("export_dialog");
        setWindowTitle("Export figure");
        resize(1080, 660);
        auto* fields = new QScrollArea;
        fields->setWidget(editor_);
        fields->setWidgetResizable(true);
        fields->setFrameShape(QFrame::NoFrame);
        fields->setFixedWidth(23 * fontInfo().pixelSize());
        preview_->setMinimumSize(300, 200);
        auto* top = new QHBoxLayout;
        top->addWidget(preview_, 1);
        top->addWidget(fields);
        auto* layout = new QVBoxLayout(this);
        layout->addLayout(top, 1);
        layout->addLayout(make_footer());
        connect(editor_, &RecipeEditor::edited, this, [this] { redraw(); });
        offer_labels();
    }

private:
    QLayout* make_footer() {
        auto* footer = new QHBoxLayout;
        const auto add_button = [&](const QString& name, const QString& text, void (ExportDialog::*action)()) {
            auto* button = new QPushButton(text);
            button->setObjectName(name);
            button->setAutoDefault(false);
            button->setEnabled(false);
            connect(button, &QPushButton::clicked, this, action);
            footer->addWidget(button);
            buttons_.push_back(button);
            return button;
        };
        name_->setObjectName("figure_name");
        name_->setMaximumWidth(170);
        footer->addWidget(make_label("Name"));
        footer->addWidget(name_);
        add_button("save_recipe", "Save in workspace", &ExportDialog::save)
            ->setToolTip(
                "Keeps the recipe under File › Saved figures. `eigenscope report` redraws it with any new runs.");
        footer->addWidget(status_, 1);
        add_button("copy_figure", "Copy", &ExportDialog::copy);
        add_button("export_figure", "Export…", &ExportDialog::export_file)->setProperty("primary", true);
        auto* close = new QPushButton("Close");
        close->setObjectName("close");
        close->setAutoDefault(false);
        connect(close, &QPushButton::clicked, this, &QDialog::reject);
        footer->addWidget(close);
        return footer;
    }

    void offer_labels() {
        status_->set_text("Drawing…");
        Recipe plain = editor_->recipe();
        plain.labels.clear();
        labelling_.start([source = source_, plain](const Progress& progress,
                                                   const Job::Post&) { return draw_figure(source, plain, progress); },
                         [this](const Figure& figure) {
                             editor_->offer_labels(figure);
                             redraw();
                         });
    }

    void redraw() {
        enable_buttons(false);
        drawing_.start(
            [source = source_, recipe = editor_->recipe()](const Progress& progress, const Job::Post&) {
                return draw_figure(source, recipe, progress);
            },
            [this](Figure figure) {
                figure_ = std::move(figure);
                preview_->show_page(figure_, page());
                status_->set_text(qt(fmt::format("{:.1f} × {:.1f} cm", page().width_cm, page().height_for(figure_))));
                enable_buttons(true);
            });
    }

    void enable_buttons(bool enabled) {
        for (QPushButton* button : buttons_) {
            button->setEnabled(enabled);
        }
    }

    const PageSetup& page() const { return editor_->recipe().page; }

    /// Painting a very large page can fail, and an exception must not reach Qt's event loop.
    void guarded(const std::function<void()>& action) {
        try {
            action();
        } catch (const std::exception& error) {
            status_->set_text(error.what());
        }
    }

    void write_in_background(std::function<void()> write, const QString& done) {
        writing_.start(
            [write = std::move(write), done](const Progress&, const Job::Post&) {
                write();
                return done;
            },
            [this](const QString& message) { status_->set_text(message); });
    }

    void save() {
        Recipe recipe = editor_->recipe();
        recipe.name = name_->text().trimmed().toStdString();
        if (recipe.name.empty()) {
            status_->set_text("Give the figure a name first.");
            return;
        }
        write_in_background([workspace = source_.library->workspace(), recipe] { save_recipe(workspace, recipe); },
                            "Saved as " + qt(recipe.name));
    }

    void copy() {
        guarded([this] {
            QApplication::clipboard()->setImage(figure_image(figure_, page(), page().dpi));
            status_->set_text("Copied as an image");
        });
    }

    void export_file() {
        const QStringList filters{"PDF (*.pdf)", "SVG (*.svg)", "PNG (*.png)", "Plotted numbers (*.csv)"};
        ask_save_path(this, name_->text(), filters, [this](const std::filesystem::path& path) {
            guarded([&] {
                const std::string format = QFileInfo(path).suffix().toLower().toStdString();
                write_in_background(
                    [path, content = encode_figure(figure_, page(), format)] { write_file(path, content); },
                    "Wrote " + qt(path.string()));
            });
        });
    }

    Source source_;
    Figure figure_;
    RecipeEditor* editor_;
    QLineEdit* name_;
    PagePreview* preview_ = new PagePreview;
    ElidedLabel* status_ = new ElidedLabel("muted");
    std::vector<QPushButton*> buttons_;
    Job labelling_{[this](const QString& error) { status_->set_text(error); }};
    Job drawing_{[this](const QString& error) { status_->set_text(error); }};
    Job writing_{[this](const QString& error) { status_->set_text(error); }};
};

} // namespace

void open_export_dialog(const ViewState& state, const Recipe& recipe, QWidget* parent) {
    // A card may be replaced while its figure is being exported, so the dialog belongs to the window.
    auto* dialog = new ExportDialog(state, recipe, parent->window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

} // namespace eigenscope::widgets
