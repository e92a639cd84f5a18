#include "core/store/workspace.hpp"
#include "core/study/file/saving.hpp"
#include "widgets/form/dialogs.hpp"
#include "widgets/form/disclosure.hpp"
#include "widgets/form/field.hpp"
#include "widgets/form/file_bar.hpp"
#include "widgets/form/launch_panel.hpp"
#include "widgets/form/qt_text.hpp"
#include "widgets/form/study_editor.hpp"
#include "widgets/form/study_form.hpp"

#include <QEvent>
#include <QLineEdit>
#include <algorithm>

// StudyForm's Save and Save as, and its question before unsaved edits are lost.
namespace eigenscope::form {

namespace fs = std::filesystem;

bool StudyForm::refuse_unreadable_fields() {
    const auto bad = editor_->bad_fields();
    const auto field = std::ranges::find_if(bad, &Field::unreadable);
    if (field != bad.end()) {
        reveal((*field)->line_edit());
        file_bar_->say_error(fmt::format("Not saved. {}: {}", (*field)->spec().label, (*field)->problem()));
    }
    return field != bad.end();
}

void StudyForm::save() {
    if (document_.file.empty()) {
        save_as();
    } else if (!refuse_unreadable_fields()) {
        write_guarded(document_.file);
    }
}

void StudyForm::save_as() {
    if (refuse_unreadable_fields()) {
        return;
    }
    choose_path(this, "Save the study", PathKind::study_to_save,
                draft_->folder() / (store::file_name_for(document_.study.name) + ".toml"),
                [this](const std::string& file) {
                    // The dialog has already asked about replacing a file, but cannot warn that the open file's
                    // comments are lost.
                    file == document_.file ? write_guarded(file) : write_to(file);
                });
}

void StudyForm::write_guarded(const fs::path& file) {
    try {
        if (const auto loss = study::loss_from_overwriting(file, document_.file_text); loss.empty()) {
            write_to(file);
        } else {
            ask(this, qt(loss),
                {{"save_copy", "Save as…", [this] { save_as(); }},
                 {"overwrite", "Overwrite", [this, file] { write_to(file); }}});
        }
    } catch (const std::exception& error) {
        file_bar_->say_error(std::string("Not saved: ") + error.what());
    }
}

void StudyForm::write_to(const fs::path& file) {
    try {
        document_.file_text = study::save_study(document_.study, file);
    } catch (const std::exception& error) {
        file_bar_->say_error(std::string("Not saved: ") + error.what());
        return;
    }
    document_.file = file;
    document_.saved_study = study::study_file_text(document_.study);
    draft_->set_folder(file.parent_path());
    file_bar_->show_file(file, false);
    file_bar_->say("Saved " + file.string());
    panel_->show_study(document_.study.name, document_.file_text);
}

void StudyForm::showEvent(QShowEvent* event) {
    window()->installEventFilter(this);
    QWidget::showEvent(event);
}

bool StudyForm::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::Close || !modified() ||
        study::study_file_text(document_.study) == dispensable_study_) {
        return QWidget::eventFilter(watched, event);
    }
    event->ignore();
    const auto discard = [this] {
        dispensable_study_ = study::study_file_text(document_.study);
        QMetaObject::invokeMethod(window(), &QWidget::close, Qt::QueuedConnection);
    };
    ask(window(), qt(fmt::format("The study {} has edits that were neither saved nor launched.", document_.study.name)),
        {{"save_first", "Save…", [this] { save(); }}, {"discard", "Close without saving", discard}});
    return true;
}

} // namespace eigenscope::form
