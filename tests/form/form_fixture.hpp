#pragma once

#include "core/study/file/study_file.hpp"
#include "tests/support/fixtures.hpp"
#include "widgets/form/study_form.hpp"

#include <gmock/gmock.h>

#include <QAbstractButton>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QSignalSpy>
#include <QTest>

namespace eigenscope::test {

/// Shows a form, and writes a model of three layers and 32 tokens, without weights, and the task "pets": 40 rows in
/// pets/train.tsv and 10 in pets/dev.tsv, with the columns id, sentence, remark and label.
class Form : public testing::Test {
protected:
    Form();

    /// Finds a widget by a path of object names, such as "task_0/train". Throws if there is no such widget.
    template <typename Widget = QWidget>
    Widget& at(const QString& path) {
        QWidget* widget = &form;
        for (const auto& name : path.split('/')) {
            widget = widget->findChild<QWidget*>(name);
            if (widget == nullptr) {
                throw std::runtime_error("the form has no " + path.toStdString());
            }
        }
        return dynamic_cast<Widget&>(*widget);
    }

    /// These throw if the user could not see or use the widget.
    void click(const QString& path);
    /// Replaces the field's text.
    void type(const QString& path, const std::string& text);
    void pick(QMenu& menu, const QString& name_or_text);
    /// Opens the button's menu, and then each of the named submenus and actions.
    void pick_from(const QString& button, const QStringList& steps);
    void answer_file_dialog(const std::filesystem::path& path);

    /// Waits for the check, and returns its headline.
    std::string verdict();
    std::string verdict_detail();
    std::string text_at(const QString& label);
    /// The remark or error that is shown under a field.
    std::string remark_at(const QString& path);
    /// What the tab "Study file" shows.
    std::string toml();
    /// Loads a study of std and REPINA-I on "pets" with two seeds. `more` is appended to the study file.
    void load_study(const std::string& more = {});

    ScratchFolder folder;
    form::StudyForm form;
};

} // namespace eigenscope::test
