#include "core/study/task_data.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/labels.hpp"
#include "core/spec/splits.hpp"
#include "core/study/task_labels.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::study {
namespace {

/// Where one file of a task comes from: a path, or else the catalogue.
struct FileRequest {
    const analysis::TaskKind* kind;
    std::string path;
    const data::CatalogueTask* known = nullptr;
    std::string catalogue_split;
    data::ReadOptions columns;
    std::map<std::string, std::string> label_map;
};

data::Dataset read_request(const FileRequest& request, const std::string& data_folder, const Progress& progress) {
    if (request.known == nullptr) {
        return data::read_dataset(request.path, request.columns, progress);
    }
    if (request.path.empty() && data_folder.empty()) {
        return data::fetch_split(*request.known, request.catalogue_split, request.columns, progress);
    }
    const auto path = request.path.empty() ? data::locate_split(*request.known, request.catalogue_split, data_folder)
                                           : std::filesystem::path(request.path);
    return data::read_task_file(*request.known, path, request.columns, progress);
}

/// With no `label_names`, the file's own labels are the task's.
std::shared_ptr<const LabelledData> read_labelled(FileRequest request, const StudyFile& study,
                                                  const std::vector<std::string>& label_names,
                                                  const Progress& progress) {
    const auto source = request.path.empty() ? request.known->name + ' ' + request.catalogue_split : request.path;
    // What is a class in the training file is one here too, whichever others this file happens to have.
    auto& kept = request.columns.kept_labels;
    kept.insert(kept.end(), label_names.begin(), label_names.end());
    std::ranges::transform(request.label_map, std::back_inserter(kept), [](const auto& entry) { return entry.first; });
    request.columns.label_form = request.kind->label_form;
    request.columns.from_study = true;
    LabelledData labelled{.dataset = read_request(request, study.data_folder, progress)};
    for (const auto& note : labelled.dataset.notes) {
        progress.note(fmt::format("{}: {}", std::filesystem::path(source).filename().string(), note));
    }
    if (!labelled.dataset.labelled()) {
        throw InputError(R"({} has no labels; name their column with label = "...", or use a labelled file)", source);
    }
    adopt_labels(labelled, *request.kind, request.label_map, label_names, source);
    if (request.known != nullptr) {
        labelled.aliases = request.known->label_aliases;
    }
    return std::make_shared<const LabelledData>(std::move(labelled));
}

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

void check_entry(const TaskEntry& entry) {
    if (entry.eval_fraction && !entry.eval.empty()) {
        throw InputError("eval and eval_fraction both give the evaluation rows; keep one");
    }
    if (entry.eval_fraction && !(*entry.eval_fraction > 0 && *entry.eval_fraction < 1)) {
        throw InputError("eval_fraction = {} must lie between 0 and 1, such as 0.2", *entry.eval_fraction);
    }
    if (!entry.eval_fraction && (!entry.group_by.empty() || entry.drop_duplicates)) {
        throw InputError("group_by and drop_duplicates say how one file is split, so they need eval_fraction");
    }
    if (!entry.train_size.empty() && !entry.per_class.empty()) {
        throw InputError("train_size and per_class both give the number of training rows; keep one");
    }
    for (const double share : entry.label_noise) {
        if (!(share >= 0 && share < 1)) {
            throw InputError("label_noise = {} must be a share from 0 to under 1, such as 0.1 for 10%", share);
        }
    }
    check_keys_suit_kind(entry);
}

void choose_metric(TaskData& task, const data::CatalogueTask* known) {
    const auto& names = task.label_names();
    if (!task.kind->has_classes()) {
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
    task.metric = !task.entry.metric.empty() ? task.entry.metric : catalogue_metric_fits ? known->metric : "accuracy";
    if (task.metric == "f1" && task.positive < 0) {
        throw InputError(R"(f1 is of one class; name it with positive = "..." ({}), or use macro_f1)", join(names));
    }
}

TaskData read_task(const TaskEntry& entry, const StudyFile& study, const Progress& progress) {
    check_entry(entry);
    const bool from_catalogue = entry.train.empty() && entry.eval.empty();
    const auto* known = from_catalogue ? &catalogue_task(entry.name, "For your own task, give its train and eval files")
                                       : data::find_task(entry.name);
    if (!from_catalogue && entry.eval.empty() && !entry.eval_fraction) {
        throw InputError(R"(it has no evaluation rows; add eval = "FILE", or eval_fraction = 0.2 to split train)");
    }
    auto columns = entry.columns;
    if (!entry.group_by.empty()) {
        columns.keep.push_back(entry.group_by);
    }

    TaskData task{.entry = entry, .kind = &kind_of(entry), .eval_size = entry.eval_size};
    const bool needs_train = entry.fine_tune || study.probe || entry.eval_fraction;
    if (!entry.train.empty() || (from_catalogue && needs_train && known->splits.contains(spec::train_split))) {
        task.train = read_labelled({task.kind, entry.train, known, spec::train_split, columns, entry.label_map}, study,
                                   {}, progress);
        check_learnable(*task.train, *task.kind);
    }
    task.eval = entry.eval_fraction
                    ? task.train
                    : read_labelled({task.kind, entry.eval, known, spec::eval_split, columns, entry.label_map}, study,
                                    task.train ? task.train->label_names : std::vector<std::string>(), progress);
    if (!task.eval) {
        throw InputError("eval_fraction splits the train file, but there is none");
    }
    if (task.train && task.train->dataset.paired() != task.eval->dataset.paired()) {
        throw InputError("train has the text columns {} but eval has {}; name the same number with text = [...]",
                         join(task.train->dataset.text_columns), join(task.eval->dataset.text_columns));
    }
    for (const auto& [from, to] : entry.label_map) {
        if (!task.eval->renamed.contains(from) && !(task.train && task.train->renamed.contains(from))) {
            throw InputError("label_map renames '{}', but neither file has that label; the task's are {}", from,
                             data::labels_text(task.label_names()));
        }
    }
    if (from_catalogue) {
        task.train_cap = known->train_size;
        task.eval_size = entry.eval_size ? task.eval_size : known->eval_size;
    }
    choose_metric(task, known);
    return task;
}

std::vector<int> map_labels(const LabelledData& task, const LabelledData& split,
                            const std::map<std::string, std::string>& label_map) {
    const data::LabelIndex index(split.label_names);
    std::vector<int> mapped;
    mapped.reserve(task.label_names.size());
    for (const auto& name : task.label_names) {
        mapped.push_back(index.find(name).value_or(-1));
    }
    for (const auto& [from, to] : label_map) {
        mapped[task.label_index(from, "label_map")] = split.label_index(to, "label_map");
    }
    const std::set<int> reached(mapped.begin(), mapped.end());
    for (int label = 0; label < std::ssize(split.label_names); ++label) {
        if (!reached.contains(label)) {
            throw InputError(R"(no label of the task ({0}) stands for the split's '{1}'; say which does with )"
                             R"(label_map = {{ "the task's name" = {2} }}, or leave its rows out with )"
                             "missing_label = {2} and skip_bad_rows = true",
                             data::labels_text(task.label_names), split.label_names[label],
                             data::quoted_text(split.label_names[label]));
        }
    }
    return mapped;
}

NamedSplit read_split(const std::string& name, const SplitEntry& entry, const TaskData& task,
                      const std::vector<TaskData>& tasks, const StudyFile& study, const Progress& progress) {
    if (!spec::is_further_split(name) || name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
        throw InputError("a further split cannot be named train, eval or holdout, start with a dot or hold a slash");
    }
    const std::optional<std::size_t> size = entry.size;
    // Only classes may differ from the task's.
    const auto names = task.kind->has_classes() ? std::vector<std::string>() : task.label_names();
    if (!entry.path.empty()) {
        const auto* known = data::find_task(entry.task.empty() ? name : entry.task);
        return {read_labelled({task.kind, entry.path, known, spec::eval_split, entry.columns}, study, names, progress),
                size};
    }
    const auto& source = entry.task.empty() ? name : entry.task;
    const auto other = std::ranges::find(tasks, source, [](const TaskData& own) { return own.entry.name; });
    if (other == tasks.end()) {
        const auto& known = catalogue_task(source, "Give the split a path, or the name of another task of the study");
        return {read_labelled({task.kind, "", &known, spec::eval_split, entry.columns}, study, names, progress),
                size ? size : known.eval_size};
    }
    if (other->kind != task.kind) {
        throw InputError("the task '{}' is {}, and this one {}", source, other->kind->name, task.kind->name);
    }
    if (other->entry.eval_fraction) {
        throw InputError("the task '{}' has no evaluation file of its own; give the split a path", source);
    }
    return {other->eval, size ? size : other->eval_size};
}

} // namespace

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

std::vector<TaskData> read_tasks(const StudyFile& study, const Progress& progress) {
    std::vector<TaskData> tasks;
    for (const auto& entry : study.tasks) {
        if (entry.name.empty() || std::ranges::count(study.tasks, entry.name, &TaskEntry::name) > 1) {
            throw InputError("each [[task]] needs a name of its own, and '{}' is not one", entry.name);
        }
        tasks.push_back(concerning("task " + entry.name, [&] { return read_task(entry, study, progress); }));
    }
    for (auto& task : tasks) {
        for (const auto& [name, entry] : task.entry.splits) {
            concerning(fmt::format("task {}, split {}", task.entry.name, name), [&] {
                auto split = read_split(name, entry, task, tasks, study, progress);
                split.task_labels = map_labels(*task.eval, *split.data, entry.label_map);
                if (!entry.merge.empty() && entry.merge != "argmax" && entry.merge != "sum") {
                    throw InputError("{}", unknown_name_message("merge", entry.merge, {"argmax", "sum"}));
                }
                split.sums_outputs = entry.merge == "sum";
                task.splits[name] = std::move(split);
            });
        }
    }
    return tasks;
}

} // namespace eigenscope::study
