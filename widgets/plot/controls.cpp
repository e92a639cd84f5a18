#include "widgets/plot/controls.hpp"

#include "core/base/error.hpp"
#include "core/results/runs/source.hpp"
#include "core/store/outputs.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"

#include <QAbstractItemView>
#include <QFileDialog>
#include <QMessageBox>
#include <QPainter>
#include <QSettings>

namespace eigenscope::widgets {

QLabel* make_label(const QString& text, const char* role) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    return label;
}

QString plain_tip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QToolButton* make_tool(const QString& name, const QString& icon_name, const QString& tip,
                       std::function<void()> action) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setIcon(icon(icon_name));
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    button->setAutoRaise(true);
    if (action) {
        QObject::connect(button, &QToolButton::clicked, button, std::move(action));
    }
    return button;
}

QToolButton* make_text_tool(const QString& name, const QString& icon_name, const QString& text,
                            std::function<void()> action) {
    QToolButton* button = make_tool(name, icon_name, {}, std::move(action));
    button->setText(text);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

Chooser::Chooser(const QString& name, const std::vector<Option>& options,
                 std::function<void(const std::string&)> on_pick) {
    setObjectName(name);
    setAccessibleName(name);
    setSizeAdjustPolicy(AdjustToContents);
    setMaxVisibleItems(30);
    connect(this, &QComboBox::currentIndexChanged, this, [this] {
        setToolTip(currentData(Qt::ToolTipRole).toString());
        updateGeometry();
    });
    set_options(options);
    if (on_pick) {
        connect(this, &QComboBox::activated, this, [this, on_pick = std::move(on_pick)] { on_pick(key()); });
    }
}

void Chooser::set_options(const std::vector<Option>& options) {
    if (options == options_) {
        return;
    }
    const std::string current = key();
    options_ = options;
    clear();
    for (const Option& option : options) {
        if (option.title.empty()) {
            insertSeparator(count());
        } else {
            addItem(qt(option.title), qt(option.key));
            setItemData(count() - 1, plain_tip(qt(option.tip)), Qt::ToolTipRole);
        }
    }

    set_key(current);
}

std::string Chooser::key() const {
    return currentData().toString().toStdString();
}

void Chooser::set_key(const std::string& key) {
    setCurrentIndex(std::max(0, findData(qt(key))));
    setToolTip(currentData(Qt::ToolTipRole).toString());
}

void Chooser::showPopup() {
    // The list may be wider than the box. It is measured only now, because making it is slow.
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 30);
    QComboBox::showPopup();
}

QSize Chooser::sizeHint() const {
    if (property("role") == "title") {
        return {fontMetrics().horizontalAdvance(currentText()) + 26, fontMetrics().height() + 8};
    }
    return QComboBox::sizeHint();
}

QSize Chooser::minimumSizeHint() const {
    return sizeHint().boundedTo({7 * fontInfo().pixelSize(), QWIDGETSIZE_MAX});
}

ElidedLabel::ElidedLabel(const char* role) {
    setTextFormat(Qt::PlainText);
    setProperty("role", role);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::set_text(const QString& text) {
    setText(text);
    setToolTip(plain_tip(text));
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.drawText(rect(), alignment(), fontMetrics().elidedText(text(), Qt::ElideRight, width()));
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, fontMetrics().height()};
}

void ask_save_path(QWidget* parent, const QString& name, const QStringList& filters, const results::Source& source,
                   std::function<void(const std::filesystem::path&)> save) {
    auto* dialog = new QFileDialog(parent, "Export", QSettings().value("export_folder").toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    const auto take_suffix = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section("*.", -1).chopped(1));
    };
    take_suffix(filters.front());
    dialog->selectFile(name);
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, take_suffix);
    QObject::connect(
        dialog, &QFileDialog::fileSelected, parent,
        [parent, inputs = results::data_files_of(*source.contents), save = std::move(save)](const QString& file) {
            try {
                store::guard_output(file.toStdString(), inputs);
            } catch (const InputError& error) {
                auto* refusal =
                    new QMessageBox(QMessageBox::Warning, "Not exported", qt(error.what()), QMessageBox::Ok, parent);
                refusal->setAttribute(Qt::WA_DeleteOnClose);
                refusal->setTextFormat(Qt::PlainText);
                refusal->open();
                return;
            }
            QSettings().setValue("export_folder", QFileInfo(file).absolutePath());
            save(file.toStdString());
        });
    dialog->open();
}

} // namespace eigenscope::widgets
