#include "core/study/tasks/further_splits.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/labels.hpp"
#include "core/spec/splits.hpp"
#include "core/study/tasks/labelled_file.hpp"
#include "core/study/tasks/task_labels.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::study {
namespace {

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
    const auto read = [&](const data::CatalogueTask* known) {
        FileRequest request{task.kind, entry.path, known, spec::eval_split, entry.columns, {}, entry.breakdown};
        // A split's labels may differ from the task's only where predicted classes can be mapped to them.
        if (task.kind->has(spec::Capability::class_predictions)) {
            return read_labelled(request, study, {}, progress, task.entry.breakdown);
        }
        request.columns = data::reading_beside((task.train ? task.train : task.eval)->dataset, entry.columns);
        request.label_map = task.entry.label_map;
        return read_labelled(request, study, task.label_names(), progress);
    };
    const auto& source = entry.task.empty() ? name : entry.task;
    if (!entry.path.empty()) {
        return {read(data::find_task(source)), size};
    }
    const auto other = std::ranges::find(tasks, source, [](const TaskData& own) { return own.entry.name; });
    if (other == tasks.end()) {
        const auto& known = catalogue_task(source, "Give the split a path, or the name of another task of the study");
        return {read(&known), size ? size : known.eval_size};
    }
    if (!entry.breakdown.empty()) {
        throw InputError("its rows are those of the task '{}', so breakdown belongs there", source);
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

void read_further_splits(TaskData& task, const std::vector<TaskData>& tasks, const StudyFile& study,
                         const Progress& progress) {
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

} // namespace eigenscope::study
