#include "tests/form/form_fixture.hpp"

#include <fmt/format.h>

#include <QApplication>
#include <QFileDialog>
#include <QPlainTextEdit>
#include <QTextBrowser>

namespace eigenscope::test {
namespace {

std::string pet_rows(int first, int count) {
    std::string rows = "id\tsentence\tremark\tlabel\n";
    for (int id = first; id < first + count; ++id) {
        const bool cat = id % 4 == 0;
        rows += fmt::format("{}\tthe {} number {} sleeps\tseen {}\t{}\n", id, cat ? "cat" : "dog", id,
                            id % 2 == 0 ? "indoors" : "outdoors", cat ? "cat" : "dog");
    }
    return rows;
}

void require_usable(const QWidget& widget) {
    if (!widget.isVisible() || !widget.isEnabled()) {
        throw std::runtime_error(widget.objectName().toStdString() + " is hidden or disabled");
    }
}

/// QTest::keyClicks takes ASCII only, and the scratch folder's name is not.
void type_letters(QWidget& widget, const QString& text) {
    for (const QChar letter : text) {
        QTest::sendKeyEvent(QTest::Click, &widget, Qt::Key_unknown, QString(letter), Qt::NoModifier);
    }
}

} // namespace

Form::Form() {
    folder.write("model/config.json", R"({"model_type": "bert", "hidden_size": 16, "num_hidden_layers": 3,
        "num_attention_heads": 2, "intermediate_size": 32, "vocab_size": 10, "max_position_embeddings": 32})");
    folder.write("model/vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nthe\ncat\ndog\nnumber\nsleeps\n");
    folder.write("pets/train.tsv", pet_rows(0, 40));
    folder.write("pets/dev.tsv", pet_rows(38, 10));
    form.resize(1100, 700);
    form.show();
    EXPECT_TRUE(QTest::qWaitForWindowExposed(&form));
}

void Form::click(const QString& path) {
    QCoreApplication::processEvents();
    auto& button = at<QAbstractButton>(path);
    require_usable(button);
    QTest::mouseClick(&button, Qt::LeftButton, {}, QPoint(8, button.height() / 2));
    QCoreApplication::processEvents();
}

void Form::type(const QString& path, const std::string& text) {
    QCoreApplication::processEvents();
    auto& edit = at<QLineEdit>(path);
    require_usable(edit);
    QTest::keyClick(&edit, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&edit, Qt::Key_Backspace);
    type_letters(edit, QString::fromStdString(text));
}

void Form::pick(QMenu& menu, const QString& name_or_text) {
    require_usable(menu);
    for (auto* action : menu.actions()) {
        if (action->objectName() == name_or_text || action->text() == name_or_text) {
            menu.setActiveAction(action);
            if (action->menu() == nullptr) {
                QTest::keyClick(&menu, Qt::Key_Return);
            }
            return;
        }
    }
    throw std::runtime_error("the menu has no " + name_or_text.toStdString());
}

void Form::pick_from(const QString& button, const QStringList& steps) {
    click(button);
    for (const auto& step : steps) {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        ASSERT_NE(menu, nullptr);
        pick(*menu, step);
    }
    QCoreApplication::processEvents();
}

void Form::answer_file_dialog(const std::filesystem::path& path) {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    ASSERT_NE(dialog, nullptr);
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    name->setText(QString::fromStdString(path));
    QTest::keyClick(name, Qt::Key_Return);
    ASSERT_TRUE(QTest::qWaitFor([] { return QApplication::activeModalWidget() == nullptr; }, patience_ms));
}

std::string Form::verdict() {
    EXPECT_TRUE(QTest::qWaitFor([this] { return text_at("verdict") != "Checking…"; }, patience_ms));
    return text_at("verdict");
}

std::string Form::verdict_detail() {
    verdict();
    return at<QTextBrowser>("verdict_detail").toPlainText().toStdString();
}

std::string Form::text_at(const QString& label) {
    return at<QLabel>(label).text().toStdString();
}

std::string Form::remark_at(const QString& path) {
    return text_at(path + "_field/remark");
}

std::string Form::toml() {
    return at<QPlainTextEdit>("toml").toPlainText().toStdString();
}

void Form::load_study(const std::string& more) {
    ASSERT_TRUE(form.load(folder.write("study.toml", R"(name = "pets-study"
model = "./model"
seeds = [1, 2]

[[task]]
name = "pets"
train = "pets/train.tsv"
eval = "pets/dev.tsv"

[[method]]
name = "std"

[[method]]
name = "repina-i"
)" + more)));
    form.set_workspace(folder / "workspace");
    QCoreApplication::processEvents();
}

} // namespace eigenscope::test
