#include "core/study/tasks/task_data.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/labels.hpp"
#include "core/spec/splits.hpp"
#include "core/study/tasks/further_splits.hpp"
#include "core/study/tasks/labelled_file.hpp"
#include "core/study/tasks/search_files.hpp"
#include "core/study/tasks/task_labels.hpp"
#include "core/study/tasks/task_use.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::study {
namespace {

void check_entry(const TaskEntry& entry) {
    if (entry.eval_fraction && !entry.eval.empty()) {
        throw InputError("eval and eval_fraction both give the evaluation rows; keep one");
    }
    if (entry.eval_fraction && !(*entry.eval_fraction > 0 && *entry.eval_fraction < 1)) {
        throw InputError("eval_fraction = {} must lie between 0 and 1, such as 0.2", *entry.eval_fraction);
    }
    if (!entry.train_size.empty() && !entry.per_class.empty()) {
        throw InputError("train_size and per_class both give the number of training rows; keep one");
    }
    for (const double share : entry.label_noise) {
        if (!(share >= 0 && share < 1)) {
            throw InputError("label_noise = {} must be a share from 0 to under 1, such as 0.1 for 10%", share);
        }
    }

    if (entry.columns.ignore_labels && (entry.eval.empty() || !entry.train.empty() || !entry.fine_tune ||
                                        !entry.splits.empty() || !kind_of(entry).has(spec::Capability::class_labels))) {
        throw InputError("no_labels is for the texts that models are compared on; give them as eval, with no train, "
                         "kind or further split");
    }
    check_keys_suit_kind(entry);
}

void choose_metric(TaskData& task, const data::CatalogueTask* known) {
    const auto& names = task.label_names();
    if (!task.kind->has(spec::Capability::class_predictions)) {
        task.metric = task.entry.metric.empty() ? task.kind->metrics.front().name : task.entry.metric;
        return;
    }
    if (!task.entry.positive.empty()) {
        task.positive = task.eval->label_index(task.entry.positive, "positive");
    } else if (const auto listed =
                   known && known->positive ? data::find_label(names, *known->positive) : std::nullopt) {
        task.positive = *listed;
    } else if (names.size() == 2) {
        task.positive = 1;
    }
    const bool catalogue_metric_fits =
        known != nullptr && known->kind.empty() && (known->metric != "f1" || task.positive >= 0);
    task.metric = !task.entry.metric.empty() ? task.entry.metric
                  : catalogue_metric_fits    ? known->metric
                                             : task.kind->metrics.front().name;
    if (task.metric == "f1" && task.positive < 0) {
        throw InputError(R"(f1 scores one class; name it with positive = "..." ({}), or use macro_f1)", join(names));
    }
}

/// Groups that the user's train and eval files share get only a note, since Eigenscope did not make that split.
void note_shared_groups(const TaskData& task, const Progress& progress) {
    const auto& column = task.entry.group_by;
    if (!task.train || !task.eval->dataset.columns.contains(column)) {
        return;
    }
    const auto& trained = task.train->dataset.columns.at(column);
    const std::set<std::string_view> groups(trained.begin(), trained.end());
    const auto shared = std::ranges::count_if(task.eval->dataset.columns.at(column),
                                              [&](const std::string& group) { return groups.contains(group); });
    if (shared > 0) {
        progress.note(fmt::format("{}: {} of a group in '{}' that the training file has too. With one file and "
                                  "eval_fraction, groups are kept apart.",
                                  task.entry.name, counted(shared, "evaluation row is", "evaluation rows are"),
                                  column));
    }
}

void check_label_map(const TaskData& task) {
    for (const auto& [from, to] : task.entry.label_map) {
        const auto in_split = [&](const auto& split) { return split.second.data->renamed.contains(from); };
        if (!task.eval->renamed.contains(from) && !(task.train && task.train->renamed.contains(from)) &&
            std::ranges::none_of(task.splits, in_split)) {
            throw InputError("label_map renames '{}', but neither file has that label; the task's are {}", from,
                             data::labels_text(task.label_names()));
        }
    }
}

TaskData read_retrieval_task(const TaskEntry& entry, const data::CatalogueTask* known, const StudyFile& study,
                             const Progress& progress) {
    if (entry.eval_fraction || !entry.train.empty() || !entry.splits.empty()) {
        throw InputError(R"(a retrieval task is scored on one file or BEIR folder; give that as eval = "PATH", with )"
                         "no train, eval_fraction or further split");
    }
    const auto path = entry.eval.empty() ? catalogue_file(*known, spec::eval_split, study, progress)
                                         : std::filesystem::path(entry.eval);
    auto columns = entry.columns;
    columns.from_study = true;
    auto set = data::sampled(data::read_retrieval_set(path, columns, progress), entry.eval_size, entry.corpus_size,
                             entry.data_seed.empty() ? 0 : entry.data_seed.front());
    for (const auto& note : set.notes) {
        progress.note(fmt::format("{}: {}", entry.name, note));
    }
    const auto& kind = kind_of(entry);
    return {.entry = entry,
            .kind = &kind,
            .retrieval = std::make_shared<const data::RetrievalSet>(std::move(set)),
            .metric = entry.metric.empty() ? kind.metrics.front().name : entry.metric};
}

TaskData read_task(const TaskEntry& entry, const StudyFile& study, const Progress& progress) {
    check_entry(entry);
    const bool from_catalogue = entry.train.empty() && entry.eval.empty();
    const auto* known = from_catalogue ? &catalogue_task(entry.name, "For your own task, give its train and eval files")
                                       : data::find_task(entry.name);
    if (kind_of(entry).has(spec::Capability::documents)) {
        if (from_catalogue && known->kind != kind_of(entry).name) {
            throw InputError("the catalogue's {} has no queries and documents; leave out kind", known->title);
        }
        return entry.fine_tune ? read_search_task(entry, from_catalogue ? known : nullptr, study, progress)
                               : read_retrieval_task(entry, known, study, progress);
    }
    if (!from_catalogue && entry.eval.empty() && !entry.eval_fraction) {
        throw InputError(R"(it has no evaluation rows; add eval = "FILE", or eval_fraction = 0.2 to split train)");
    }
    TaskData task{.entry = entry, .kind = &kind_of(entry), .eval_size = entry.eval_size};
    const bool needs_train = needs_training_rows(study, entry);
    if (!entry.train.empty() || (from_catalogue && needs_train && known->splits.contains(spec::train_split))) {
        FileRequest request{task.kind, entry.train, known, spec::train_split, entry.columns, entry.label_map};
        request.breakdown = entry.eval_fraction ? entry.breakdown : std::vector<std::string>();
        if (!entry.group_by.empty()) {
            request.columns.keep.push_back(entry.group_by);
        }
        task.train = read_labelled(request, study, {}, progress, entry.breakdown);
        check_learnable(*task.train, *task.kind);
    }
    if (entry.eval_fraction) {
        task.eval = task.train;
    } else {
        const auto columns = task.train ? data::reading_beside(task.train->dataset, entry.columns) : entry.columns;
        task.eval =
            read_labelled({task.kind, entry.eval, known, spec::eval_split, columns, entry.label_map, entry.breakdown},
                          study, task.train ? task.train->label_names : std::vector<std::string>(), progress);
        note_shared_groups(task, progress);
    }
    if (!task.eval) {
        throw InputError("eval_fraction splits the train file, but there is none");
    }
    if (task.train && task.train->dataset.paired() != task.eval->dataset.paired()) {
        throw InputError("train has the text columns {} but eval has {}; name the same number with text = [...]",
                         join(task.train->dataset.text_columns), join(task.eval->dataset.text_columns));
    }
    if (task.kind->has(spec::Capability::scored_from_vectors) && entry.fine_tune && !task.eval->dataset.paired()) {
        throw InputError(
            R"({} needs two texts in each row, but the only one is '{}'; name both with text = ["...", "..."])",
            task.kind->name, task.eval->dataset.text_columns.front());
    }
    if (from_catalogue) {
        task.train_cap = known->train_size;
        task.eval_size = entry.eval_size ? task.eval_size : known->eval_size;
    }
    choose_metric(task, known);
    return task;
}

/// Texts with classes train an embedding model by pairs, which `draw_rows` draws within the classes.
TaskData read_task_or_classes(const TaskEntry& entry, const StudyFile& study, const Progress& progress) {
    if (!draws_pairs_from_classes(entry)) {
        return read_task(entry, study, progress);
    }
    const auto& kind = kind_of(entry);
    if (!kind.has(spec::Capability::documents)) {
        throw InputError(
            R"(its rows have one text each, and {} needs scored pairs; kind = "retrieval" draws pairs within classes)",
            kind.name);
    }
    auto as_search = entry;
    as_search.per_class.clear();
    as_search.label_map.clear();
    as_search.columns.whole_labels = false;
    check_entry(as_search);
    auto as_classes = entry;
    as_classes.kind = analysis::probe_kind().name;
    as_classes.metric.clear();
    as_classes.query_prompt = as_classes.document_prompt = std::nullopt;
    as_classes.corpus_size.reset();
    auto task = read_task(as_classes, study, progress);
    if (!task.train || task.train->dataset.paired()) {
        throw InputError("pairs are drawn within the classes of single training texts, and the task has {}",
                         task.train ? "two texts in each row" : "no training rows");
    }
    progress.note(fmt::format("{}: Trains on pairs of texts of one class. Each evaluation text is searched for among "
                              "training texts, and those of its class are its answers.",
                              entry.name));
    task.entry = entry;
    task.kind = &kind;
    task.metric = entry.metric.empty() ? kind.metrics.front().name : entry.metric;
    task.positive = -1;
    return task;
}

} // namespace

const data::CatalogueTask& catalogue_task(const std::string& name, std::string_view remedy) {
    if (const auto* known = data::find_task(name)) {
        return *known;
    }
    std::vector<std::string> names;
    for (const auto& task : data::catalogue()) {
        names.push_back(task.name);
    }
    throw InputError("{}. {}", unknown_name_message("catalogue task", name, names), remedy);
}

const std::vector<std::string>& metric_names() {
    static const auto names = [] {
        std::vector<std::string> list;
        std::ranges::transform(analysis::all_metrics(), std::back_inserter(list), &analysis::QuantityInfo::name);
        return list;
    }();
    return names;
}

const analysis::TaskKind& kind_of(const TaskEntry& task) {
    const auto* known = data::find_task(task.name);
    return analysis::find_task_kind(task.kind.empty() && known != nullptr ? known->kind : task.kind);
}

int LabelledData::label_index(const std::string& name, std::string_view key) const {
    auto index = data::find_label(label_names, name);
    if (!index && aliases.contains(name)) {
        index = data::find_label(label_names, aliases.at(name));
    }
    if (!index) {
        throw InputError("{}: {}", key, unknown_name_message("label", name, label_names));
    }
    return *index;
}

const LabelledData& TaskData::rows_of(const spec::SplitName& split) const {
    return spec::is_further_split(split)         ? *splits.at(split).data
           : split == spec::eval_split || !train ? *eval
                                                 : *train;
}

std::vector<TaskData> read_tasks(const StudyFile& study, const Progress& progress) {
    std::vector<TaskData> tasks;
    for (const auto& entry : study.tasks) {
        if (entry.name.empty() || std::ranges::count(study.tasks, entry.name, &TaskEntry::name) > 1) {
            throw InputError("each [[task]] needs a name of its own, and '{}' is not one", entry.name);
        }
        tasks.push_back(concerning("task " + entry.name, [&] {
            return read_task_or_classes(completed_task(study, entry, progress), study, progress);
        }));
    }
    for (auto& task : tasks) {
        read_further_splits(task, tasks, study, progress);
        concerning("task " + task.entry.name, [&] { check_label_map(task); });
    }
    return tasks;
}

} // namespace eigenscope::study
