#pragma once

#include <QWidget>
#include <filesystem>
#include <memory>
#include <string>

namespace eigenscope::form {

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

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace eigenscope::form
