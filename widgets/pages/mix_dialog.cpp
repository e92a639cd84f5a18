#include "widgets/pages/mix_dialog.hpp"

#include "core/results/statistics/retention.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

namespace eigenscope::widgets {
namespace {

class MixDialog : public QDialog {
public:
    MixDialog(const ViewState& state, const Panel& panel, const Series& path, std::size_t point, QWidget* parent)
        : QDialog(parent), inference_(state.inference()), run_(path.trade_off.run),
          mix_(path.trade_off.points[point].mix), exporting_([this](const QString& error) { say(error); }) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Export a mix");
        setMinimumWidth(38 * fontMetrics().height());
        auto* layout = new QFormLayout(this);
        layout->addRow(make_label(qt(fmt::format("{}: {:.3g}% tuned and {:.3g}% pre-trained weights",
                                                 path.trade_off.run_label, 100 * mix_, 100 * (1 - mix_))),
                                  "title"));
        const auto add_number = [&](const std::string& title, double value) {
            layout->addRow(make_label(qt(title)), make_label(qt(fmt::format("{:#.3g}", value))));
        };
        add_number(panel.y.label, path.y[point]);
        const double held_out = results::task_value_at_mix(spec::holdout_split, mix_).read(state.source().member(run_));
        if (!std::isnan(held_out)) {
            add_number("The same on the held-out rows", held_out);
        }
        add_number(panel.x.label, path.x[point]);

        folder_->setObjectName("mix_folder");
        const QDir exports(QSettings().value("export_folder", QDir::currentPath()).toString());
        folder_->setText(exports.filePath(qt(fmt::format("{}-mix-{:.3g}", state.source().record(run_).method, mix_))));
        auto* place = new QHBoxLayout;
        place->addWidget(folder_, 1);
        place->addWidget(make_text_tool("browse_mix_folder", "folder", "Browse…", [this] { browse(); }));
        layout->addRow(make_label("Save it in a new folder, as a Hugging Face checkpoint:"));
        layout->addRow(place);
        status_->setObjectName("mix_status");
        status_->setWordWrap(true);
        layout->addRow(status_);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        start_ = buttons->addButton("Export", QDialogButtonBox::ActionRole);
        start_->setObjectName("export_mix");
        start_->setDefault(true);
        layout->addRow(buttons);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(folder_, &QLineEdit::textChanged, this, [this] { say(status_->text()); });
        connect(start_, &QPushButton::clicked, this, [this] { start(); });
        say("The plot's scores are on the evaluation rows, so the score of a mix that you pick by them is a little "
            "optimistic.");
    }

private:
    void say(const QString& words) {
        status_->setText(words);
        start_->setEnabled(!folder_->text().trimmed().isEmpty() && !exporting_.busy());
    }

    void browse() {
        auto* dialog = new QFileDialog(this, "Where to make the folder", QFileInfo(folder_->text()).absolutePath());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::Directory);
        connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& parent) {
            folder_->setText(QDir(parent).filePath(QFileInfo(folder_->text()).fileName()));
        });
        dialog->open();
    }

    void start() {
        const QFileInfo folder(QDir::cleanPath(folder_->text().trimmed()));
        exporting_.start(
            [inference = inference_, run = run_, mix = mix_,
             path = folder.absoluteFilePath().toStdString()](const Progress& progress, const BackgroundWork::Post&) {
                inference->export_model(run, path, mix, progress);
                return "Wrote " + path;
            },
            [this, folder](const std::string& note) {
                QSettings().setValue("export_folder", folder.absolutePath());
                say(qt(note));
            });
        say("Exporting…");
    }

    std::shared_ptr<launch::Inference> inference_;
    std::string run_;
    double mix_;
    QLineEdit* folder_ = new QLineEdit;
    QLabel* status_ = make_label({}, "muted");
    QPushButton* start_ = nullptr;
    BackgroundWork exporting_;
};

} // namespace

void open_mix_dialog(const ViewState& state, const Panel& panel, const Series& path, std::size_t point,
                     QWidget* parent) {
    (new MixDialog(state, panel, path, point, parent))->open();
}

} // namespace eigenscope::widgets
