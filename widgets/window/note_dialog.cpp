#include "widgets/window/note_dialog.hpp"

#include "core/base/strings.hpp"
#include "widgets/plot/theme.hpp"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>

namespace eigenscope::widgets {

void open_note_dialog(const ViewState& state, RunControl& control, QWidget* parent) {
    std::map<std::string, store::RunNote> notes;
    store::RunNote shared = state.contents().note_on(state.chosen_runs().front());
    bool same_text = true;
    for (const std::string& id : state.chosen_runs()) {
        const store::RunNote& own = notes[id] = state.contents().note_on(id);
        std::erase_if(shared.tags, [&](const std::string& tag) { return std::ranges::count(own.tags, tag) == 0; });
        same_text = same_text && own.text == shared.text;
    }

    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(qt("Note and tags of " + counted(notes.size(), "run")));
    auto* tags = new QLineEdit(qt(join(shared.tags, " ")));
    tags->setObjectName("run_tags");
    tags->setPlaceholderText("Words, such as: keep paper");
    auto* text = new QPlainTextEdit(same_text ? qt(shared.text) : QString());
    text->setObjectName("run_note");
    text->setEnabled(same_text);
    text->setPlaceholderText(same_text ? "" : "These runs have different notes, which stay as they are.");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Save)->setObjectName("save_note");
    auto* layout = new QFormLayout(dialog);
    layout->addRow("Tags", tags);
    layout->addRow("Note", text);
    layout->addRow(buttons);

    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, &control]() mutable {
        for (auto& [id, note] : notes) {
            std::erase_if(note.tags, [&](const std::string& tag) { return std::ranges::count(shared.tags, tag) > 0; });
            for (const QString& tag : tags->text().split(QRegularExpression(R"([\s,]+#*|^#+)"), Qt::SkipEmptyParts)) {
                if (std::ranges::count(note.tags, tag.toStdString()) == 0) {
                    note.tags.push_back(tag.toStdString());
                }
            }
            note.text = same_text ? text->toPlainText().toStdString() : note.text;
        }
        control.annotate(notes);
        dialog->accept();
    });
    dialog->open();
}

} // namespace eigenscope::widgets
