#pragma once

#include <QString>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

class QWidget;

// These dialogs return at once and call back later, so that no nested event loop runs while the form is rebuilt.
namespace eigenscope::form {

enum class PathKind { data_file, folder, study_to_open, study_to_save };

/// `chosen` is not called if the user cancels.
void choose_path(QWidget* parent, const QString& title, PathKind kind, const std::filesystem::path& start,
                 std::function<void(const std::string&)> chosen);

/// The folder below the user's home in which work of that name is stored by default.
std::filesystem::path default_workspace(const std::string& name);

struct DialogButton {
    /// The button's object name.
    QString name;
    QString text;
    std::function<void()> action;
};

/// Shows a warning with these buttons and Cancel. The first button is the default.
void ask(QWidget* parent, const QString& question, const std::vector<DialogButton>& choices);

} // namespace eigenscope::form
