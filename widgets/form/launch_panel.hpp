#pragma once

#include "widgets/form/draft.hpp"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;
class QTextBrowser;

namespace eigenscope::form {

class Field;

/// The panel beside the fields, with the check's verdict, the study as TOML, the workspace and the Launch button.
class LaunchPanel : public QWidget {
    Q_OBJECT

public:
    explicit LaunchPanel(Draft& draft);

    /// The folder that the user chose, or else one under their home folder that is named after the study.
    std::filesystem::path workspace() const;
    void set_workspace(const std::filesystem::path& folder);

    void show_study(const std::string& name, const std::string& toml);
    /// If `points_to_field` is true, a button leads to the field that has an error.
    void show_verdict(const launch::Verdict& verdict, bool points_to_field);
    void show_progress(const QString& activity, double share);

Q_SIGNALS:
    void launch_clicked();
    void cancel_clicked();
    void check_again_clicked();
    void download_clicked();
    void data_folder_clicked();
    void show_field_clicked();

protected:
    void changeEvent(QEvent* event) override;

private:
    QWidget* check_page();
    void write_verdict();

    std::string chosen_workspace_;
    std::filesystem::path default_workspace_;
    launch::Verdict verdict_;
    QLabel* headline_;
    QTextBrowser* detail_;
    QProgressBar* progress_;
    QPushButton* cancel_;
    QPushButton* check_again_;
    QPushButton* download_;
    QPushButton* data_folder_;
    QPushButton* show_field_;
    QPlainTextEdit* toml_;
    Field* workspace_ = nullptr;
    QPushButton* launch_;
};

} // namespace eigenscope::form
