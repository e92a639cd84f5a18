#pragma once

// Helpers that make controls. Each `name` is an object name, by which tests and screen readers find the control.

#include <QComboBox>
#include <QLabel>
#include <QToolButton>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace eigenscope::results {
struct Source;
}

namespace eigenscope::widgets {

/// Shows any text as it is, never as markup. `role` is a style of resources/window.qss.
QLabel* make_label(const QString& text, const char* role = "");
/// A tooltip that shows any text as it is, and wraps it.
QString plain_tip(const QString& text);

QToolButton* make_tool(const QString& name, const QString& icon_name, const QString& tip, std::function<void()> action);
/// A tool button with its text beside the icon.
QToolButton* make_text_tool(const QString& name, const QString& icon_name, const QString& text,
                            std::function<void()> action);

struct Option {
    /// An option with an empty key and an empty title is a separator.
    std::string key;
    std::string title;
    std::string tip;

    bool operator==(const Option&) const = default;
};

/// A drop-down list of keyed options, which reports only what the user picks.
class Chooser : public QComboBox {
public:
    Chooser(const QString& name, const std::vector<Option>& options,
            std::function<void(const std::string&)> on_pick = {});

    /// Leaves an open list alone if the options are the same. Keeps the current key where it can.
    void set_options(const std::vector<Option>& options);
    std::string key() const;
    void set_key(const std::string& key);
    void showPopup() override;
    /// A chooser that serves as a heading (its role is "title") is only as wide as its current text.
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

private:
    std::vector<Option> options_;
};

/// A one-line label that is shortened to fit, with the whole text as its tooltip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role);
    void set_text(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
    QSize minimumSizeHint() const override;
};

/// Asks for a file name without blocking. Each filter has the form "CSV (*.csv)", and gives the default suffix.
void ask_save_path(QWidget* parent, const QString& name, const QStringList& filters, const results::Source& source,
                   std::function<void(const std::filesystem::path&)> save);

} // namespace eigenscope::widgets
