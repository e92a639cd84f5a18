#include "widgets/pages/predict_dialog.hpp"

#include "core/base/strings.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/theme.hpp"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace eigenscope::widgets {
namespace {

std::vector<Option> predicting_runs(const ViewState& state) {
    std::vector<Option> runs;
    for (const results::Group& group : state.groups()) {
        for (const std::string& id : group.runs) {
            if (results::can_predict(state.source(), id)) {
                runs.push_back({id, results::run_label(state.contents(), state.source().selection, id)});
            }
        }
    }
    return runs;
}

class PredictDialog : public QDialog {
public:
    PredictDialog(const ViewState& state, QWidget* parent)
        : QDialog(parent), source_(state.source()), inference_(state.inference()),
          run_(new Chooser("predict_run", predicting_runs(state))),
          predicting_([this](const QString& error) { say(error); }) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Predict a file's labels");
        setMinimumWidth(42 * fontMetrics().height());
        if (!state.chosen_runs().empty() && run_->findData(qt(state.chosen_runs().front())) >= 0) {
            run_->set_key(state.chosen_runs().front());
        }
        file_->setObjectName("predict_file");
        text_->setObjectName("predict_text");
        text_->setPlaceholderText("as in the run, or guessed; for pairs, two names with a comma");
        status_->setObjectName("predict_status");
        status_->setWordWrap(true);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
        start_ = buttons->addButton("Predict and save…", QDialogButtonBox::ActionRole);
        start_->setObjectName("start_predicting");
        start_->setDefault(true);
        auto* place = new QHBoxLayout;
        place->addWidget(file_, 1);
        place->addWidget(make_text_tool("browse_predict_file", "folder", "Browse…", [this] { browse(); }));
        auto* layout = new QFormLayout(this);
        layout->addRow("Run", run_);
        layout->addRow("File", place);
        layout->addRow("Text columns", text_);
        layout->addRow({}, skip_);
        layout->addRow(status_);
        layout->addRow(buttons);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(file_, &QLineEdit::textChanged, this, [this] { say(status_->text()); });
        connect(start_, &QPushButton::clicked, this, [this] {
            ask_save_path(this, "predictions", {"CSV (*.csv)"}, source_, [this](const auto& out) { start(out); });
        });
        say(run_->count() == 0 ? "No ticked run has finished and kept its weights."
                               : "Saves the file's columns, with the prediction and the probabilities, as CSV.");
    }

private:
    void say(const QString& words) {
        status_->setText(words);
        start_->setEnabled(run_->count() > 0 && !file_->text().isEmpty() && !predicting_.busy());
    }

    void browse() {
        auto* dialog = new QFileDialog(this, "The file to predict");
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::ExistingFile);
        connect(dialog, &QFileDialog::fileSelected, file_, &QLineEdit::setText);
        dialog->open();
    }

    void start(const std::filesystem::path& out) {
        launch::FileToPredict file{.path = file_->text().toStdString(), .skip_bad_rows = skip_->isChecked()};
        for (const QString& name : text_->text().split(',', Qt::SkipEmptyParts)) {
            file.text_columns.push_back(name.trimmed().toStdString());
        }
        predicting_.start(
            [this, inference = inference_, run = run_->key(), file, out](Progress progress,
                                                                         const BackgroundWork::Post& post) {
                progress.on_advance = [this, &post](std::string_view line, std::uint64_t, std::uint64_t) {
                    post([this, words = qt(std::string(line.empty() ? "Predicting…" : line))] { say(words); });
                };
                auto notes = inference->predict_file(run, file, out, progress);
                notes.insert(notes.begin(), "Wrote " + out.string());
                return join(notes, "\n");
            },
            [this](const std::string& notes) { say(qt(notes)); });
        say("Predicting…");
    }

    results::Source source_;
    std::shared_ptr<launch::Inference> inference_;
    Chooser* run_;
    QLineEdit* file_ = new QLineEdit;
    QLineEdit* text_ = new QLineEdit;
    QCheckBox* skip_ = new QCheckBox("Leave out rows that cannot be read");
    QLabel* status_ = make_label({}, "muted");
    QPushButton* start_ = nullptr;
    BackgroundWork predicting_;
};

} // namespace

void open_predict_dialog(const ViewState& state, QWidget* parent) {
    (new PredictDialog(state, parent))->open();
}

} // namespace eigenscope::widgets
