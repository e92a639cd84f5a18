#include "widgets/window/compare_dialog.hpp"

#include "widgets/form/dialogs.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

namespace eigenscope::widgets {

namespace {

class CompareDialog : public QDialog {
public:
    CompareDialog(QWidget* parent, std::function<void(const ComparisonRequest&)> start)
        : QDialog(parent), form_(new QFormLayout(this)) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Compare models");
        setMinimumWidth(42 * fontMetrics().height());
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        compare_ = buttons->addButton("Compare", QDialogButtonBox::AcceptRole);
        compare_->setObjectName("start_comparing");
        QLabel* forms =
            make_label("A model is a hub id, or the folder of a model, an adapter, a Trainer or a run.", "muted");
        form_->addRow(forms);
        base_ = add_field("compare_base", "Base model", "such as distilbert/distilbert-base-uncased",
                          form::PathKind::folder);
        add_tuned();
        form_->addRow({}, make_text_tool("add_tuned", "add", "Add another tuned model", [this] { add_tuned(); }));
        texts_ = add_field("compare_texts", "Texts", "a file, with or without labels; by default the general set",
                           form::PathKind::data_file);
        retention_ = add_field("compare_retention", "Must still do",
                               "optional: a file of pairs, scored pairs or labelled texts", form::PathKind::data_file);
        workspace_ = add_field("compare_workspace", "Workspace", qt(usual_workspace_.string()), form::PathKind::folder);
        form_->addRow(buttons);
        update_state();

        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons, &QDialogButtonBox::accepted, this, [this, start = std::move(start)] {
            start(request());
            accept();
        });
    }

private:
    /// The command runs with no shell to expand the tilde.
    static std::string text_of(const QLineEdit* field) {
        const QString text = field->text().trimmed();
        return (text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text).toStdString();
    }

    QLineEdit* add_field(const QString& name, const QString& label, const QString& hint, form::PathKind kind,
                         int row = -1) {
        auto* field = new QLineEdit;
        field->setObjectName(name);
        field->setPlaceholderText(hint);
        auto* line = new QHBoxLayout;
        line->addWidget(field, 1);
        line->addWidget(make_text_tool("browse_" + name, "folder", "Browse…", [this, field, label, kind] {
            form::choose_path(this, label, kind, {}, [field](const std::string& path) { field->setText(qt(path)); });
        }));
        form_->insertRow(row, label, line);
        connect(field, &QLineEdit::textChanged, this, [this] { update_state(); });
        return field;
    }

    void add_tuned() {
        const int count = static_cast<int>(tuned_.size());
        tuned_.push_back(
            add_field(QString("compare_tuned_%1").arg(count), "Tuned model",
                      count == 0 ? "such as distilbert/distilbert-base-uncased-finetuned-sst-2-english" : "",
                      form::PathKind::folder, 2 + count));
    }

    ComparisonRequest request() const {
        const auto short_name = [](const QLineEdit* field) { return QDir(qt(text_of(field))).dirName().toStdString(); };
        ComparisonRequest asked{.name = fmt::format("{} against {}", short_name(tuned_.front()), short_name(base_)) +
                                        (text_of(texts_).empty() ? "" : ", on " + short_name(texts_))};
        asked.workspace =
            text_of(workspace_).empty() ? usual_workspace_ : std::filesystem::absolute(text_of(workspace_));
        asked.arguments = {"compare", "--workspace=" + asked.workspace.string(), "--name=" + asked.name};
        for (const auto& [flag, field] : {std::pair("--texts=", texts_), {"--retention=", retention_}}) {
            asked.arguments.insert(asked.arguments.end(), text_of(field).empty() ? 0 : 1, flag + text_of(field));
        }
        asked.arguments.insert(asked.arguments.end(), {"--", text_of(base_)});
        std::ranges::transform(tuned_, std::back_inserter(asked.arguments), text_of);
        std::erase(asked.arguments, "");
        return asked;
    }

    void update_state() { compare_->setEnabled(!text_of(base_).empty() && !text_of(tuned_.front()).empty()); }

    std::filesystem::path usual_workspace_ = form::default_workspace("comparisons");
    QFormLayout* form_;
    QPushButton* compare_;
    QLineEdit* base_;
    std::vector<QLineEdit*> tuned_;
    QLineEdit* texts_;
    QLineEdit* retention_;
    QLineEdit* workspace_;
};

} // namespace

void open_compare_dialog(QWidget* parent, std::function<void(const ComparisonRequest&)> start) {
    (new CompareDialog(parent, std::move(start)))->open();
}

} // namespace eigenscope::widgets
