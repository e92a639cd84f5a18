#include "widgets/window/run_list_model.hpp"

#include "core/base/strings.hpp"
#include "core/evaluation/retention_text.hpp"
#include "core/results/wording/names.hpp"
#include "core/spec/splits.hpp"
#include "widgets/plot/controls.hpp"
#include "widgets/plot/look.hpp"

#include <cmath>
#include <set>

namespace eigenscope::widgets {
namespace {

std::string progress_text(const results::Member& member) {
    const store::RunRecord& run = member.run();
    if (run.status == store::Status::finished) {
        return std::isnan(member.score())
                   ? ""
                   : fmt::format("{} {}", results::metric_title(member.metric()),
                                 analysis::find_metric(member.metric()).score_text(member.score()));
    }
    const std::string steps = run.step > 0 ? fmt::format("{}/{}", run.step, run.total_steps) : run.activity;
    return std::isfinite(run.seconds_left) && run.step > 0
               ? fmt::format("{}, {} left", steps, duration_text(run.seconds_left))
               : steps;
}

QString fault_of(const results::Member& member) {
    const store::RunRecord& run = member.run();
    if (!member.stored.damage.empty()) {
        return "damaged";
    }
    if (member.has_failed() || run.single_class) {
        return run.status == store::Status::finished ? "failed" : "one class";
    }
    const bool says_more = run.status != store::Status::running && run.status != store::Status::finished;
    return run.warnings.empty() || says_more ? "" : qt("penalty " + run.warnings.front().kind);
}

QString entry_line(const RunListModel::Entry& entry) {
    return QStringList{entry.title, entry.detail, qt(store::status_name(entry.status)), entry.progress}.join(' ');
}

/// A number must match whole, or "seed 2" would find every run with a 2 in its score or id.
bool entry_has(const RunListModel::Entry& entry, const QString& word) {
    constexpr int shortest_id = 4;
    if (word.startsWith('#') && word.size() > 1) {
        return std::ranges::any_of(entry.note.tags, [&](const std::string& tag) {
            return qt(tag).compare(word.mid(1), Qt::CaseInsensitive) == 0;
        });
    }
    if (word.size() >= shortest_id && qt(entry.id).startsWith(word)) {
        return true;
    }
    return parse_number(word.toStdString())
               ? entry_line(entry).remove(',').split(' ').contains(word)
               : (entry_line(entry) + ' ' + qt(entry.note.text)).contains(word, Qt::CaseInsensitive);
}

} // namespace

RunListModel::RunListModel(ViewState& state, QObject* parent) : QAbstractListModel(parent), state_(state) {
    connect(&state, &ViewState::changed, this, &RunListModel::refresh);
    refresh();
}

std::vector<RunListModel::Entry> RunListModel::current_entries() const {
    const store::StudyRecord* study = state_.study();
    if (study == nullptr) {
        return {};
    }
    std::set<std::string> shown;
    for (const results::Group& group : state_.groups()) {
        shown.insert(group.runs.begin(), group.runs.end());
    }
    std::vector<std::pair<std::string, std::string>> conditions;
    for (const std::string& name : results::condition_names(*study)) {
        conditions.emplace_back(results::condition_key(study->conditions[conditions.size()]),
                                study->conditions.size() > 1 ? name : "");
    }
    std::vector<Entry> entries;
    for (const store::StudyRun& place : study->runs) {
        const results::Member member = results::member_of(state_.contents(), *study, place);
        const store::RunRecord& run = member.run();
        const bool renamed = state_.contents().names.contains(place.id);
        // A replaced run's setting is its id, whose start is enough for the filter and the commands.
        const bool replaced = study->name == results::no_study;
        std::vector<std::string> details{
            run.total_steps > 0 && !run.is_compared() ? fmt::format("seed {}", run.seed) : "",
            replaced ? place.id.substr(0, 4) : place.setting, replaced ? "" : conditions.at(place.condition).second,
            renamed ? place.series : ""};
        const store::RunNote note = state_.contents().note_on(place.id);
        details.push_back(note.tags.empty() ? "" : '#' + join(note.tags, " #"));
        std::erase(details, "");
        Entry entry{.id = place.id,
                    .condition = conditions[place.condition].first,
                    .title = qt(renamed ? state_.contents().names.at(place.id) : place.series),
                    .detail = qt(join(details)),
                    .progress = qt(progress_text(member)),
                    .status = run.status,
                    .fault = fault_of(member),
                    .note = note,
                    .fraction = run.total_steps > 0 ? static_cast<double>(run.step) / run.total_steps : 0,
                    .colour = results::series_colour(*study, place.series),
                    .shown = shown.contains(place.id)};
        if (std::ranges::all_of(filter_, [&](const QString& word) { return entry_has(entry, word); })) {
            entries.push_back(std::move(entry));
        }
    }
    return entries;
}

void RunListModel::refresh() {
    std::vector<Entry> entries = current_entries();
    if (!std::ranges::equal(entries, entries_, {}, &Entry::id, &Entry::id)) {
        beginResetModel();
        entries_ = std::move(entries);
        endResetModel();
    } else if (entries != entries_) {
        entries_ = std::move(entries);
        Q_EMIT dataChanged(index(0), index(entries_.size() - 1));
    }
}

void RunListModel::set_filter(const QString& words) {
    filter_ = words.split(' ', Qt::SkipEmptyParts);
    refresh();
}

void RunListModel::set_shown(const std::vector<std::string>& ids, bool shown) {
    results::RunSelection selection = state_.source().selection;
    for (const Entry& entry : entries_) {
        if (std::ranges::count(ids, entry.id) > 0) {
            selection.shown[entry.id] = shown;
            selection.condition = shown && ids.size() == 1 ? entry.condition : selection.condition;
        }
    }
    state_.select_runs(std::move(selection));
}

int RunListModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : entries_.size();
}

QVariant RunListModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Entry& entry = entries_[index.row()];
    if (role == Qt::DisplayRole) {
        return entry_line(entry);
    }
    if (role == Qt::ToolTipRole && state_.contents().runs.contains(entry.id)) {
        const results::Member member = state_.source().member(entry.id);
        const store::RunRecord run = member.judged();
        const std::string retention = evaluation::retention_text(run);
        QStringList lines{entry.title,
                          entry.detail,
                          qt(run.configuration.task.name + ", " + entry.id),
                          retention.empty() ? "" : qt("Retention: " + retention),
                          qt(entry.note.text),
                          qt(run.activity),
                          qt(run.error),
                          run.failed ? qt("This run is " + run.failure_text() + '.') : "",
                          run.single_class ? "This run now predicts the same class for every row." : ""};
        for (const store::PenaltyWarning& warning : run.warnings) {
            lines << qt(warning.text + '.');
        }
        for (const std::string& damage : member.stored.damage) {
            lines << qt("Damaged: " + damage + '.');
        }
        lines.removeAll("");
        return plain_tip(lines.join('\n'));
    }
    return role == Qt::CheckStateRole ? QVariant(entry.shown ? Qt::Checked : Qt::Unchecked) : QVariant();
}

bool RunListModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || role != Qt::CheckStateRole) {
        return false;
    }
    set_shown({entries_[index.row()].id}, value.toInt() == Qt::Checked);
    return true;
}

Qt::ItemFlags RunListModel::flags(const QModelIndex& index) const {
    return QAbstractListModel::flags(index) | (index.isValid() ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

} // namespace eigenscope::widgets
