#include "widgets/form/file_bar.hpp"

#include "core/study/templates/templates.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/qt_text.hpp"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>

namespace eigenscope::form {

FileBar::FileBar() : title_(heading_label({}, 1.4)), message_(new Note(this)), undo_button_(new QPushButton("Undo")) {
    title_->setObjectName("form_title");
    title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* top = new QHBoxLayout;
    top->addWidget(title_, 1);
    const auto add_button = [top](const QString& name, const QString& text) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        top->addWidget(button);
        return button;
    };
    add_button("templates", "Start from a template")->setMenu(template_menu());
    connect(add_button("open", "Open…"), &QPushButton::clicked, this, &FileBar::open_clicked);
    auto* save = add_button("save", "Save");
    save->setShortcut(QKeySequence::Save);
    connect(save, &QPushButton::clicked, this, &FileBar::save_clicked);
    connect(add_button("save_as", "Save as…"), &QPushButton::clicked, this, &FileBar::save_as_clicked);

    message_->setObjectName("form_message");
    message_->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    undo_button_->setObjectName("undo");
    connect(undo_button_, &QPushButton::clicked, this, [this] { std::exchange(undo_, {})(); });
    auto* below = new QHBoxLayout;
    below->addWidget(undo_button_);
    below->addWidget(message_, 1);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 10, 14, 4);
    column->addLayout(top);
    column->addLayout(below);
    say({});
}

QMenu* FileBar::template_menu() {
    auto* menu = new QMenu(this);
    menu->addAction("Blank study", this, [this] { Q_EMIT template_chosen({}, {}); })->setObjectName("blank");
    auto* laptop = menu->addMenu("At a laptop's scale");
    auto* paper = menu->addMenu("At the paper's scale");
    for (const auto& entry : study::templates()) {
        auto* group = entry.name.ends_with("-laptop") ? laptop : paper;
        const auto text = qt(entry.summary.empty() ? entry.name : entry.summary).replace('&', "&&");
        group->addAction(text, this, [this, &entry] { Q_EMIT template_chosen(qt(entry.name), qt(entry.text)); })
            ->setObjectName(qt(entry.name));
    }
    return menu;
}

void FileBar::show_file(const std::filesystem::path& file, bool modified) {
    title_->setText(file.empty() ? "New study" : qt(file.filename().string()) + (modified ? " (edited)" : ""));
    title_->setToolTip(qt(file.string()));
}

void FileBar::say(const std::string& message, std::function<void()> undo) {
    undo_ = std::move(undo);
    undo_button_->setVisible(static_cast<bool>(undo_));
    message_->say(message, Emphasis::plain);
}

void FileBar::say_error(const std::string& message) {
    say({});
    message_->say(message, Emphasis::error);
}

} // namespace eigenscope::form
