#include "widgets/pages/export_dialog.hpp"

#include "core/base/files.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/recipes/later_runs.hpp"
#include "widgets/pages/figure_editor.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/export.hpp"
#include "widgets/plot/look.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDialog>
#include <QFileInfo>
#include <QLineEdit>
#include <QMimeData>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>

namespace eigenscope::widgets {
namespace {

/// Shows exactly what an exported PNG would hold, at the resolution that fits the widget.
class PagePreview : public QWidget {
public:
    explicit PagePreview(std::function<void(const QString&)> on_error) : painting_(std::move(on_error)) {}

    void show_page(Figure figure, const results::PageSetup& page) {
        figure_ = std::move(figure);
        page_ = page;
        renew();
    }

protected:
    void resizeEvent(QResizeEvent*) override { renew(); }

    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.fillRect(rect(), palette().color(QPalette::Mid));
        const QSize margin = (size() - image_.deviceIndependentSize().toSize()) / 2;
        painter.drawImage(margin.width(), margin.height(), image_);
    }

private:
    /// Paints one picture at a time, since painting cannot be cancelled.
    void renew() {
        stale_ = true;
        if (figure_.panels.empty() || painting_.busy()) {
            return;
        }
        stale_ = false;
        const double pixels_per_cm =
            std::min((width() - 32) / page_.width_cm, (height() - 32) / page_.height_for(figure_));
        painting_.start([figure = figure_, page = page_, dpi = pixels_per_cm * 2.54 * devicePixelRatioF()](
                            const Progress&, const BackgroundWork::Post&) { return figure_image(figure, page, dpi); },
                        [this](QImage image) {
                            image_ = std::move(image);
                            image_.setDevicePixelRatio(devicePixelRatioF());
                            update();
                            if (stale_) {
                                renew();
                            }
                        });
    }

    Figure figure_;
    results::PageSetup page_;
    QImage image_;
    bool stale_ = false;
    BackgroundWork painting_;
};

class ExportDialog : public QDialog {
public:
    ExportDialog(const ViewState& state, const results::FigureSpec& spec, QWidget* parent,
                 const std::vector<results::PanelSpec>& zoomed)
        : QDialog(parent), source_(state.source()), inference_(state.inference()),
          editor_(new FigureEditor(source_.contents, spec, zoomed)), name_(new QLineEdit(qt(spec.name))) {
        setObjectName("export_dialog");
        setWindowTitle("Export figure");
        resize(1080, 660);
        auto* fields = new QScrollArea;
        fields->setWidget(editor_);
        fields->setWidgetResizable(true);
        fields->setFrameShape(QFrame::NoFrame);
        fields->setFixedWidth(23 * fontInfo().pixelSize());
        preview_->setObjectName("preview");
        preview_->setMinimumSize(300, 200);
        status_->setObjectName("export_status");
        auto* top = new QHBoxLayout;
        top->addWidget(preview_, 1);
        top->addWidget(fields);
        auto* layout = new QVBoxLayout(this);
        layout->addLayout(top, 1);
        layout->addLayout(make_footer());
        connect(editor_, &FigureEditor::edited, this, [this] { redraw(); });
        offer_labels();
    }

    /// The dialog stays open during a write, since closing would hide any error from it.
    void reject() override {
        if (!writing_.busy()) {
            QDialog::reject();
        }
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
                "Saves this figure's settings under File › Saved figures. `eigenscope report` redraws it with any new "
                "runs.");
        footer->addWidget(status_, 1);
        add_button("copy_figure", "Copy", &ExportDialog::copy);
        add_button("export_figure", "Export…", &ExportDialog::export_file)->setProperty("primary", true);
        close_->setObjectName("close");
        close_->setAutoDefault(false);
        connect(close_, &QPushButton::clicked, this, &QDialog::reject);
        footer->addWidget(close_);
        return footer;
    }

    void draw(BackgroundWork& work, const results::FigureSpec& spec, std::function<void(Figure)> use) const {
        work.start(
            [source = source_, inference = inference_, spec](const Progress& progress, const BackgroundWork::Post&) {
                return results::draw_figure(source, spec, inference->layer_provider(), progress);
            },
            std::move(use));
    }

    void offer_labels() {
        status_->set_text("Drawing…");
        results::FigureSpec plain = editor_->spec();
        plain.labels.clear();
        draw(labelling_, plain, [this](const Figure& figure) {
            editor_->offer_labels(figure);
            redraw();
        });
    }

    void redraw() {
        drawn_ = false;
        refresh_buttons();
        draw(drawing_, editor_->spec(), [this](Figure figure) {
            figure_ = std::move(figure);
            preview_->show_page(figure_, page());
            status_->set_text(qt(fmt::format("{:.1f} × {:.1f} cm", page().width_cm, page().height_for(figure_))));
            drawn_ = true;
            refresh_buttons();
        });
    }

    void refresh_buttons() {
        for (QPushButton* button : buttons_) {
            button->setEnabled(drawn_ && !writing_.busy());
        }
        close_->setEnabled(!writing_.busy());
    }

    void report_writing(const QString& message) {
        status_->set_text(message);
        refresh_buttons();
    }

    const results::PageSetup& page() const { return editor_->spec().page; }

    void write_in_background(std::function<void()> write, const QString& done) {
        writing_.start(
            [write = std::move(write), done](const Progress&, const BackgroundWork::Post&) {
                write();
                return done;
            },
            [this](const QString& message) { report_writing(message); });
        report_writing("Writing…");
    }

    void save() {
        results::FigureSpec spec = editor_->spec();
        spec.name = name_->text().trimmed().toStdString();
        if (spec.name.empty()) {
            status_->set_text("Give the figure a name first.");
            return;
        }
        write_in_background(
            [source = source_, spec] {
                results::save_figure(source.cache->workspace(), results::for_saving(*source.contents, spec));
            },
            "Saved as " + qt(spec.name));
    }

    void copy() {
        writing_.start(
            [figure = figure_, own = page()](const Progress&, const BackgroundWork::Post&) {
                const QImage image = figure_image(figure, own, own.dpi);
                return std::pair(image, png_of(image));
            },
            [this](const std::pair<QImage, QByteArray>& picture) {
                // Without a ready PNG, Qt would encode one on the GUI thread at each paste.
                auto* content = new QMimeData;
                content->setData("image/png", picture.second);
                content->setImageData(picture.first);
                QApplication::clipboard()->setMimeData(content);
                report_writing("Copied as an image");
            });
        report_writing("Copying…");
    }

    void export_file() {
        const QStringList filters{"PDF (*.pdf)", "SVG (*.svg)", "PNG (*.png)", "Plotted numbers (*.csv)"};
        ask_save_path(this, name_->text(), filters, source_, [this](const std::filesystem::path& path) {
            const std::string warning = glyph_warning(figure_, page());
            write_in_background(
                [path, figure = figure_, own = page()] {
                    write_file(path, encode_figure(figure, own, QFileInfo(path).suffix().toLower().toStdString()));
                },
                qt("Wrote " + path.string() + (warning.empty() ? "" : ", but " + warning)));
        });
    }

    results::Source source_;
    std::shared_ptr<launch::Inference> inference_;
    Figure figure_;
    FigureEditor* editor_;
    QLineEdit* name_;
    PagePreview* preview_ = new PagePreview([this](const QString& error) { status_->set_text(error); });
    ElidedLabel* status_ = new ElidedLabel("muted");
    std::vector<QPushButton*> buttons_;
    QPushButton* close_ = new QPushButton("Close");
    bool drawn_ = false;
    BackgroundWork labelling_{[this](const QString& error) { status_->set_text(error); }};
    BackgroundWork drawing_{[this](const QString& error) { status_->set_text(error); }};
    BackgroundWork writing_{[this](const QString& error) { report_writing(error); }};
};

} // namespace

void open_export_dialog(const ViewState& state, const results::FigureSpec& spec, QWidget* parent,
                        const std::vector<results::PanelSpec>& zoomed) {
    // A card may be replaced while its figure is being exported, so the dialog belongs to the window.
    auto* dialog = new ExportDialog(state, spec, parent->window(), zoomed);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

} // namespace eigenscope::widgets
