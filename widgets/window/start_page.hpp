#pragma once

#include <QWidget>

class QLabel;
class QListWidget;

namespace eigenscope::widgets {

/// What the window offers while no workspace is open.
class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage();

    /// Puts the folder first among the recent workspaces.
    static void remember_workspace(const QString& folder);

Q_SIGNALS:
    void comparison_requested();
    void demo_requested();
    void new_study_requested();
    void browse_requested();
    void embeddings_requested();
    void workspace_requested(const QString& folder);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* make_choices();

    QLabel* recent_title_;
    QListWidget* recent_;
};

} // namespace eigenscope::widgets
