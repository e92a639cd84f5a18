#include "widgets/window/run_panel.hpp"

#include "core/base/strings.hpp"
#include "core/results/runs/time_left.hpp"
#include "core/store/control.hpp"
#include "core/study/templates/single_run.hpp"
#include "widgets/plot/look.hpp"
#include "widgets/plot/theme.hpp"
#include "widgets/window/note_dialog.hpp"
#include "widgets/window/run_delegate.hpp"

#include <QBoxLayout>
#include <QDesktopServices>
#include <QInputDialog>
#include <QLineEdit>
#include <QListView>
#include <QMessageBox>
#include <QPushButton>
#include <QScopedValueRollback>
#include <set>

namespace eigenscope::widgets {
namespace {

bool any_status(store::Status) {
    return true;
}

bool is_finished(store::Status status) {
    return status == store::Status::finished;
}

std::string status_summary(const std::vector<RunListModel::Entry>& entries) {
    std::map<store::Status, int> counts;
    for (const RunListModel::Entry& entry : entries) {
        ++counts[entry.status];
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [status, count] : counts) {
        parts.push_back(fmt::format("{} {}", count, store::status_name(status)));
    }
    return parts.empty() ? "No runs" : join(parts);
}

} // namespace

RunPanel::RunPanel(ViewState& state, RunControl& control)
    : state_(state), control_(control), model_(new RunListModel(state, this)),
      study_(new Chooser("study", {}, [&state](const std::string& name) { state.select_runs({name}); })),
      condition_(new Chooser("condition", {},
                             [&state](const std::string& key) {
                                 state.select_runs(
                                     {state.source().selection.study, key, state.source().selection.shown});
                             })),
      list_(new QListView) {
    make_actions();
    set_up_list();
    auto* filter = new QLineEdit;
    filter->setObjectName("filter_runs");
    filter->setPlaceholderText("Filter runs, notes or #tags");
    filter->setClearButtonEnabled(true);
    connect(filter, &QLineEdit::textChanged, model_, &RunListModel::set_filter);
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(2);
    for (QAction* action : actions_.first(3)) {
        QToolButton* button = make_text_tool(action->objectName(), {}, {}, {});
        button->setDefaultAction(action);
        button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        buttons->addWidget(button);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    for (Chooser* chooser : {study_, condition_}) {
        chooser->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        layout->addWidget(chooser);
    }
    layout->addWidget(filter);
    layout->addWidget(list_, 1);
    layout->addWidget(summary_);
    time_left_->setObjectName("time_left");
    layout->addWidget(time_left_);
    layout->addLayout(buttons);
    connect(&state, &ViewState::changed, this, &RunPanel::refresh);
    connect(&state, &ViewState::chosen_runs_changed, this, &RunPanel::sync_list_selection);
    refresh();
}

void RunPanel::make_actions() {
    const auto add = [this](const QString& name, const QString& text, const QKeySequence& keys,
                            std::function<bool()> possible, const std::function<void()>& act) {
        auto* action = new QAction(icon(name), text, this);
        action->setObjectName(name);
        action->setShortcut(keys);
        connect(action, &QAction::triggered, this, act);
        actions_ << action;
        rules_.emplace_back(action, std::move(possible));
    };
    const auto some = [this](bool (*allows)(store::Status)) {
        return [this, allows] { return !targets(allows).empty(); };
    };
    const auto one_chosen = [this] { return state_.chosen_runs().size() == 1; };
    add("pause", "Pause", QKeySequence("Ctrl+P"), some(store::can_pause),
        [this] { control_.halt(targets(store::can_pause), store::Status::paused); });
    // Queued runs need no resuming while something trains, since the queue will reach them.
    add(
        "play", "Resume", QKeySequence("Ctrl+R"),
        [this] {
            const bool training =
                std::ranges::count(model_->entries(), store::Status::running, &RunListModel::Entry::status) > 0;
            const auto halted = [](store::Status status) {
                return store::can_resume(status) && status != store::Status::queued;
            };
            return !(training || control_.has_launches() ? targets(halted) : targets(store::can_resume)).empty();
        },
        [this] { control_.resume(targets(store::can_resume)); });
    add("stop", "Stop", {}, some(store::can_stop),
        [this] { control_.halt(targets(store::can_stop), store::Status::stopped); });
    actions_ << nullptr;
    add("show_runs", "Tick", {}, some(any_status), [this] { model_->set_shown(targets(any_status), true); });
    add("hide_runs", "Untick", {}, some(any_status), [this] { model_->set_shown(targets(any_status), false); });
    actions_ << nullptr;
    add("rename", "Rename…", QKeySequence("F2"), one_chosen, [this] { ask_name(); });
    add(
        "note", "Note and tags…", QKeySequence("Ctrl+T"), [this] { return !state_.chosen_runs().empty(); },
        [this] { open_note_dialog(state_, control_, this); });
    const auto has_text = [this] { return state_.study() != nullptr && !state_.study()->source.empty(); };
    add(
        "copy", "Duplicate run into the form", QKeySequence("Ctrl+D"), [=] { return one_chosen() && has_text(); },
        [this] { duplicate_run(); });
    add("settings", "Edit study in the form", QKeySequence("Ctrl+Shift+D"), has_text,
        [this] { Q_EMIT duplicate_requested(qt(state_.study()->source)); });
    add("folder", "Open folder", {}, one_chosen, [this] {
        QDesktopServices::openUrl(
            QUrl::fromLocalFile(qt(state_.workspace().run(state_.chosen_runs()[0]).path().string())));
    });
    add(
        "fetch", "Fetch weights", {},
        [this] { return control_.mirror() && !state_.chosen_runs().empty() && !targets(is_finished).empty(); },
        [this] { control_.fetch_weights(targets(is_finished)); });
    fetch_ = actions_.back();
    fetch_->setIcon(icon("export"));
    add(
        "delete", "Delete…", {}, [this] { return !state_.chosen_runs().empty() && !control_.mirror(); },
        [this] { ask_to_delete(); });
}

void RunPanel::set_up_list() {
    list_->setObjectName("runs");
    list_->setModel(model_);
    list_->setItemDelegate(new RunDelegate(*model_));
    list_->setUniformItemSizes(true);
    list_->setMouseTracking(true);
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    for (QAction*& action : actions_) {
        if (action == nullptr) {
            action = new QAction(this);
            action->setSeparator(true);
        }
    }
    list_->addActions(actions_);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (syncing_selection_) {
            return;
        }
        std::vector<std::string> ids;
        for (const QModelIndex& index : list_->selectionModel()->selectedIndexes()) {
            ids.push_back(model_->entries()[index.row()].id);
        }
        const QScopedValueRollback guard(syncing_selection_, true);
        state_.choose_runs(std::move(ids));
    });
    connect(model_, &QAbstractItemModel::modelReset, this, &RunPanel::sync_list_selection);
    connect(list_, &QListView::doubleClicked, &state_, &ViewState::details_requested);
    connect(&control_, &RunControl::activity_changed, this, &RunPanel::refresh);
    connect(&control_, &RunControl::mirror_changed, this, &RunPanel::refresh);
}

void RunPanel::sync_list_selection() {
    if (!syncing_selection_) {
        const std::set chosen(state_.chosen_runs().begin(), state_.chosen_runs().end());
        QItemSelection selection;
        for (int row = 0; row < model_->rowCount({}); ++row) {
            if (chosen.contains(model_->entries()[row].id)) {
                selection.select(model_->index(row), model_->index(row));
            }
        }
        const QScopedValueRollback guard(syncing_selection_, true);
        list_->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
        if (!selection.isEmpty()) {
            list_->scrollTo(selection.front().topLeft());
        }
    }
    refresh();
}

std::vector<std::string> RunPanel::targets(bool (*allows)(store::Status)) const {
    const std::set chosen(state_.chosen_runs().begin(), state_.chosen_runs().end());
    std::vector<std::string> ids;
    for (const RunListModel::Entry& entry : model_->entries()) {
        if (allows(entry.status) && (chosen.empty() || chosen.contains(entry.id))) {
            ids.push_back(entry.id);
        }
    }
    return ids;
}

void RunPanel::refresh() {
    std::vector<Option> studies;
    for (const store::StudyRecord& study : state_.contents().studies) {
        if (!study.runs.empty()) {
            studies.push_back({study.name, study.name, join(study.notes, "\n")});
        }
    }
    study_->set_options(studies);
    study_->set_key(state_.source().selection.study);
    std::vector<Option> conditions;
    for (const std::string& name :
         state_.study() != nullptr ? results::condition_names(*state_.study()) : std::vector<std::string>()) {
        conditions.push_back({results::condition_key(state_.study()->conditions[conditions.size()]), name,
                              "The views show the runs of one model and one set of training rows at a time."});
    }
    condition_->set_options(conditions);
    condition_->set_key(state_.source().selection.condition);
    condition_->setVisible(conditions.size() > 1);

    const std::size_t chosen = state_.chosen_runs().size();
    const auto left = state_.study() != nullptr && !control_.is_stale()
                          ? results::seconds_left(state_.contents(), *state_.study())
                          : std::nullopt;
    summary_->set_text(qt(status_summary(model_->entries())));
    time_left_->set_text(left ? qt("The study ends in about " + duration_text(*left)) : "");
    time_left_->setVisible(left.has_value());
    for (const auto& [action, possible] : rules_) {
        const bool changes_runs = QStringList{"pause", "play", "stop", "rename", "note"}.contains(action->objectName());
        action->setEnabled(possible() && !(changes_runs && control_.is_read_only()));
    }
    fetch_->setVisible(control_.mirror().has_value());
    for (QAction* action : actions_.first(3)) {
        action->setToolTip(action->text() +
                           (chosen > 0 ? qt(" the " + counted(chosen, "chosen run")) : " all listed runs"));
    }
}

void RunPanel::duplicate_run() {
    try {
        Q_EMIT duplicate_requested(
            qt(study::study_of_run(*state_.study(), state_.source().record(state_.chosen_runs().front()))));
    } catch (const std::exception& error) {
        Q_EMIT state_.failed(error.what());
    }
}

void RunPanel::ask_name() {
    const std::string id = state_.chosen_runs().front();
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Rename run");
    dialog->setLabelText("The run's name in the list and on maps. Leave it empty for the default name.");
    dialog->setTextValue(state_.contents().names.contains(id) ? qt(state_.contents().names.at(id)) : QString());
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this, id](const QString& name) { control_.rename(id, name.trimmed().toStdString()); });
    dialog->open();
}

void RunPanel::ask_to_delete() {
    const std::vector<std::string> ids = targets(any_status);
    auto* question = new QMessageBox(QMessageBox::Warning, "Delete runs",
                                     qt(fmt::format("Delete {} with all weights and snapshots, from every study? This "
                                                    "cannot be undone.",
                                                    counted(ids.size(), "run"))),
                                     QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* confirm = question->addButton("Delete", QMessageBox::DestructiveRole);
    confirm->setObjectName("confirm_delete");
    connect(confirm, &QPushButton::clicked, this, [this, ids] { control_.remove(ids); });
    question->setDefaultButton(QMessageBox::Cancel);
    question->open();
}

} // namespace eigenscope::widgets
