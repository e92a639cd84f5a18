#include "widgets/form/task_list.hpp"

#include "core/analysis/tasks/task_kind.hpp"
#include "core/data/catalogue.hpp"
#include "core/spec/splits.hpp"
#include "core/study/tasks/task_naming.hpp"
#include "widgets/form/dialogs.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/qt_text.hpp"
#include "widgets/form/task_card.hpp"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <algorithm>

namespace eigenscope::form {
namespace {

constexpr double default_eval_fraction = 0.2;

/// Finds dev.tsv beside train.tsv, and so on, or returns an empty string. Test files are never chosen, as they often
/// lack labels and are meant to be looked at only once.
std::string evaluation_file_beside(const std::filesystem::path& train) {
    const auto name = train.filename().string();
    const auto at = name.rfind("train");
    if (at == std::string::npos) {
        return {};
    }
    for (const auto* word : {"dev", "dev_matched", "validation", "valid", "val", "eval"}) {
        const auto other = train.parent_path() / std::string(name).replace(at, std::size("train") - 1, word);
        if (std::error_code unreadable; std::filesystem::exists(other, unreadable)) {
            return other;
        }
    }
    return {};
}

/// A retention task with classes needs training rows, to fit its probe on.
bool suits(const data::CatalogueTask& task, bool fine_tune) {
    const auto& kind = analysis::find_task_kind(task.kind);
    if (kind.has(spec::Capability::scored_from_vectors)) {
        return !fine_tune || task.splits.contains(spec::train_split);
    }
    return task.splits.contains(spec::train_split) && (fine_tune || kind.has(spec::Capability::class_labels));
}

} // namespace

TaskList::TaskList(Draft& draft, const std::vector<study::TaskEntry>& tasks)
    : draft_(draft), tuned_(new CardList("task")), retention_(new CardList("retention")) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(tuned_);
    column->addSpacing(12);
    auto* question = heading_label("What else must the model still do?");
    question->setObjectName("retention_question");
    column->addWidget(question);
    auto* note = new Note(this, "Every run is scored before and after fine-tuning on the general set, a small search "
                                "task that is model-written and in English. Add what matters to you: queries with "
                                "their documents, pairs of texts with a score, or texts with classes.");
    note->setObjectName("general_set");
    column->addWidget(note);
    column->addWidget(retention_);

    for (const auto& task : tasks) {
        const bool is_the_only = task.fine_tune && std::ranges::count(tasks, true, &study::TaskEntry::fine_tune) == 1;
        added_.emplace_back(make_card(task, is_the_only));
    }
    tuned_->add_button("add_catalogue_task", "Add from the catalogue")->setMenu(catalogue_menu(true));
    connect(tuned_->add_button("add_own_task", "Add your own files…"), &QPushButton::clicked, this, [this] {
        choose_path(this, "Training file", PathKind::data_file, draft_.folder(),
                    [this](const std::string& file) { add_own_file(file); });
    });
    add_retention_buttons();
    connect(&draft, &Draft::findings_changed, this, [this] {
        const auto& found = draft_.findings().tasks;
        const auto listed = cards();
        for (std::size_t index = 0; index < std::min(found.size(), listed.size()); ++index) {
            listed[index]->show_findings(found[index]);
        }
    });
}

void TaskList::add_retention_buttons() {
    retention_->add_button("add_catalogue_retention", "Add from the catalogue")->setMenu(catalogue_menu(false));
    const auto offer = [this](const QString& name, const QString& text, const QString& title, PathKind kind) {
        connect(retention_->add_button(name, text), &QPushButton::clicked, this, [this, title, kind] {
            choose_path(this, title, kind, draft_.folder(), [this](const std::string& path) {
                add_task({.name = study::task_name_for(path, tasks()), .eval = path, .fine_tune = false});
            });
        });
    };
    offer("add_retention_file", "Add a file…", "File of a retention task", PathKind::data_file);
    offer("add_retention_folder", "Add a BEIR folder…", "Folder with corpus.jsonl, queries.jsonl and qrels",
          PathKind::folder);
}

QMenu* TaskList::catalogue_menu(bool fine_tune) {
    auto* menu = new QMenu(this);
    menu->setToolTipsVisible(true);
    for (const bool from_vectors : {!fine_tune, fine_tune}) {
        for (const auto& task : data::catalogue()) {
            const auto& kind = analysis::find_task_kind(task.kind);
            if (!suits(task, fine_tune) || kind.has(spec::Capability::scored_from_vectors) != from_vectors) {
                continue;
            }
            const auto title = fine_tune ? task.title : fmt::format("{} ({})", task.title, kind.name);
            auto* action = menu->addAction(
                qt(title), this, [this, &task, fine_tune] { add_task({.name = task.name, .fine_tune = fine_tune}); });
            action->setObjectName(qt(task.name));
            action->setToolTip(qt(task.credit));
        }
        if (from_vectors && !fine_tune) {
            menu->addSeparator();
        }
    }
    return menu;
}

void TaskList::add_own_file(const std::filesystem::path& file) {
    study::TaskEntry entry{
        .name = study::task_name_for(file, tasks()), .train = file, .eval = evaluation_file_beside(file)};
    if (file.parent_path().filename() == "qrels" && entry.eval.empty() && file.stem() == "train") {
        entry.train = file.parent_path().parent_path();
        entry.name = study::task_name_for(entry.train, tasks());
    } else if (entry.eval.empty()) {
        entry.eval_fraction = default_eval_fraction;
    }
    add_task(std::move(entry));
    cards().back()->take_proposed_kind();
}

Card* TaskList::make_card(study::TaskEntry entry, bool open) {
    CardList* list = entry.fine_tune ? tuned_ : retention_;
    auto* card = new TaskCard(draft_, std::move(entry), [this](TaskCard* own) { move_card(own); });
    list->add_card(card, open);
    return card;
}

void TaskList::move_card(TaskCard* card) {
    auto entry = card->entry();
    entry.fine_tune = !entry.fine_tune;
    *std::ranges::find(added_, card, &QPointer<Card>::get) = make_card(std::move(entry), true);
    discard(card);
    Q_EMIT draft_.edited();
}

void TaskList::add_task(study::TaskEntry entry) {
    for (auto* other : cards()) {
        other->body().set_open(false);
    }
    added_.emplace_back(make_card(std::move(entry), true));
    Q_EMIT draft_.edited();
}

std::vector<TaskCard*> TaskList::cards() const {
    std::vector<TaskCard*> present;
    for (Card* card : added_) {
        if (isAncestorOf(card)) {
            present.push_back(dynamic_cast<TaskCard*>(card));
        }
    }
    return present;
}

std::vector<study::TaskEntry> TaskList::tasks() const {
    std::vector<study::TaskEntry> entries;
    for (const auto* card : cards()) {
        entries.push_back(card->entry());
    }
    return entries;
}

} // namespace eigenscope::form
