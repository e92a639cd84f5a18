#pragma once

#include <QWidget>
#include <filesystem>
#include <functional>

class QLabel;
class QMenu;
class QPushButton;

namespace eigenscope::form {

class Note;

/// The top of the form: its file, the buttons that open and save, and a line for messages.
class FileBar : public QWidget {
    Q_OBJECT

public:
    FileBar();

    /// `file` is empty for a study that has not been saved yet.
    void show_file(const std::filesystem::path& file, bool modified);
    /// If `undo` is given, the message has an Undo button that calls it.
    void say(const std::string& message, std::function<void()> undo = {});
    void say_error(const std::string& message);

Q_SIGNALS:
    /// `toml` is empty for a blank study.
    void template_chosen(const QString& name, const QString& toml);
    void open_clicked();
    void save_clicked();
    void save_as_clicked();

private:
    QMenu* template_menu();

    QLabel* title_;
    Note* message_;
    QPushButton* undo_button_;
    std::function<void()> undo_;
};

} // namespace eigenscope::form
