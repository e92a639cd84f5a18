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

/// Edits a study file, checks it in the background, and asks its host to launch it.
class StudyForm : public QWidget {
    Q_OBJECT

public:
    explicit StudyForm(QWidget* parent = nullptr);
    ~StudyForm() override;

    /// A file that cannot be read leaves the form as it was, shows the cause in it, and returns false.
    bool load(const std::filesystem::path& path);
    /// As `load`, for a study that has no file yet. Relative paths start at the current folder.
    bool load_text(const std::string& toml);
    /// Where the runs will go. Until this is called or the user chooses, it is a folder named after the study.
    void set_workspace(const std::filesystem::path& folder);

Q_SIGNALS:
    /// The study has passed the check, and both absolute paths exist.
    void launch_requested(const QString& study_file, const QString& workspace);

protected:
    /// From the first time that it is shown, it has its window ask before closing on unsaved edits.
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// A study with where it came from: all that Undo brings back.
    struct Document {
        study::StudyFile study;
        /// Empty until it is saved.
        std::filesystem::path file;
        /// The file's text when it was last read or written.
        std::string file_text;
        /// The study's text at that time, against which edits show.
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
    /// The text of the study that was last launched or given up, whose loss needs no warning.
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
