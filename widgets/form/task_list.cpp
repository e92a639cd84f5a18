#include "widgets/form/task_list.hpp"

#include "core/base/strings.hpp"
#include "core/data/catalogue.hpp"
#include "widgets/form/dialogs.hpp"
#include "widgets/form/qt_text.hpp"
#include "widgets/form/task_card.hpp"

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

} // namespace

TaskList::TaskList(Draft& draft, const std::vector<study::TaskEntry>& tasks) : CardList("task"), draft_(draft) {
    for (const auto& task : tasks) {
        add_card(new TaskCard(draft, task), tasks.size() == 1);
    }
    add_button("add_catalogue_task", "Add from the catalogue")->setMenu(catalogue_menu());
    connect(add_button("add_own_task", "Add your own files…"), &QPushButton::clicked, this, [this] {
        choose_path(this, "Training file", PathKind::data_file, draft_.folder(),
                    [this](const std::string& file) { add_own_file(file); });
    });
    connect(&draft, &Draft::findings_changed, this, [this] {
        const auto& found = draft_.findings().tasks;
        const auto listed = cards<TaskCard>();
        for (std::size_t index = 0; index < std::min(found.size(), listed.size()); ++index) {
            listed[index]->show_findings(found[index]);
        }
    });
}

QMenu* TaskList::catalogue_menu() {
    auto* menu = new QMenu(this);
    menu->setToolTipsVisible(true);
    for (const auto& task : data::catalogue()) {
        auto* action = menu->addAction(qt(task.title), this, [this, &task] {
            add_task({.name = task.name, .fine_tune = task.splits.contains("train")});
        });
        action->setObjectName(qt(task.name));
        action->setToolTip(qt(task.credit));
    }
    return menu;
}

void TaskList::add_own_file(const std::filesystem::path& file) {
    const auto stem = file.filename().string().substr(0, file.filename().string().find('.'));
    const auto name = stem.starts_with("train") ? ascii_lower(file.parent_path().filename().string()) : stem;
    study::TaskEntry entry{.name = name, .train = file, .eval = evaluation_file_beside(file)};
    if (entry.eval.empty()) {
        entry.eval_fraction = default_eval_fraction;
    }
    const auto present = tasks();
    for (int number = 2; std::ranges::count(present, entry.name, &study::TaskEntry::name) > 0; ++number) {
        entry.name = fmt::format("{}-{}", name, number);
    }
    add_task(std::move(entry));
}

void TaskList::add_task(study::TaskEntry entry) {
    for (auto* other : cards<TaskCard>()) {
        other->body().set_open(false);
    }
    auto* card = new TaskCard(draft_, std::move(entry));
    add_card(card, true);
    Q_EMIT draft_.edited();
}

std::vector<study::TaskEntry> TaskList::tasks() const {
    std::vector<study::TaskEntry> entries;
    for (const auto* card : cards<TaskCard>()) {
        entries.push_back(card->entry());
    }
    return entries;
}

} // namespace eigenscope::form
