#pragma once

#include "core/launch/preflight/findings.hpp"
#include "core/study/file/study_file.hpp"

#include <QWidget>
#include <filesystem>
#include <memory>
#include <set>
#include <string>

class QScrollArea;

namespace eigenscope::form {

class Checker;
class Draft;
class FileBar;
class LaunchPanel;
class StudyEditor;

/// Edits a study file, checks it in the background, and asks the main window to launch it.
class StudyForm : public QWidget {
    Q_OBJECT

public:
    explicit StudyForm(QWidget* parent = nullptr);
    ~StudyForm() override;

    /// If the file cannot be read, this shows the cause, leaves the form as it was, and returns false.
    bool load(const std::filesystem::path& path);
    /// Like `load`, but for a study that has no file yet. Relative paths start at the current folder.
    bool load_text(const std::string& toml);
    /// Sets the folder that the runs will go to. By default, it is a folder named after the study.
    void set_workspace(const std::filesystem::path& folder);

Q_SIGNALS:
    /// The study has passed the check, and both absolute paths exist.
    void launch_requested(const QString& study_file, const QString& workspace);

protected:
    /// Installs the event filter that asks the user before the window closes with unsaved edits.
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// A study and its file, which together are the state that Undo restores.
    struct Document {
        study::StudyFile study;
        /// Empty until the study is saved.
        std::filesystem::path file;
        /// The file's text when it was last read or written.
        std::string file_text;
        /// The study as serialised at that time, which is compared to detect edits.
        std::string saved_study;
    };

    void connect_file_bar();
    void connect_launch_panel();
    bool load_guarded(const std::function<Document()>& read);
    void open_document(Document document);
    void offer_undo(const std::string& message, const Document& before);
    bool modified() const;
    void take_edit();
    void show_verdict();
    void save();
    void save_as();
    void write_guarded(const std::filesystem::path& file);
    void write_to(const std::filesystem::path& file);
    bool refuse_unreadable_fields();
    void launch();

    Document document_;
    /// The text of the study that was last launched or discarded, which can be closed without a warning.
    std::string dispensable_study_;
    launch::Verdict verdict_;
    std::set<std::string> may_download_;
    Draft* draft_;
    std::unique_ptr<Checker> checker_;
    FileBar* file_bar_;
    QScrollArea* scroll_;
    StudyEditor* editor_ = nullptr;
    LaunchPanel* panel_;
};

} // namespace eigenscope::form
