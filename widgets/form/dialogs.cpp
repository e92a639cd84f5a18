#include "widgets/form/dialogs.hpp"

#include "core/store/workspace.hpp"
#include "widgets/form/qt_text.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

namespace eigenscope::form {

std::filesystem::path default_workspace(const std::string& name) {
    return std::filesystem::path(QDir::homePath().toStdString()) / "eigenscope-workspaces" / store::file_name_for(name);
}

void choose_path(QWidget* parent, const QString& title, PathKind kind, const std::filesystem::path& start,
                 std::function<void(const std::string&)> chosen) {
    auto* dialog = new QFileDialog(parent, title, qt(start.string()));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    if (kind == PathKind::folder) {
        dialog->setFileMode(QFileDialog::Directory);
        dialog->setOption(QFileDialog::ShowDirsOnly);
    } else if (kind == PathKind::study_to_save) {
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix("toml");
    } else {
        dialog->setFileMode(QFileDialog::ExistingFile);
    }
    if (kind == PathKind::study_to_open || kind == PathKind::study_to_save) {
        dialog->setNameFilters({"Study files (*.toml)", "All files (*)"});
    }
    QObject::connect(dialog, &QFileDialog::fileSelected, parent,
                     [chosen = std::move(chosen)](const QString& path) { chosen(path.toStdString()); });
    dialog->open();
}

void ask(QWidget* parent, const QString& question, const std::vector<DialogButton>& choices) {
    auto* box = new QMessageBox(QMessageBox::Warning, "Eigenscope", question, QMessageBox::Cancel, parent);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    for (const auto& choice : choices) {
        auto* button = box->addButton(choice.text, QMessageBox::AcceptRole);
        button->setObjectName(choice.name);
        if (box->defaultButton() == nullptr) {
            box->setDefaultButton(button);
        }
        QObject::connect(button, &QPushButton::clicked, parent, choice.action);
    }
    box->open();
}

} // namespace eigenscope::form
