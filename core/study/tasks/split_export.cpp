#include "core/study/tasks/split_export.hpp"

#include "core/base/concerning.hpp"
#include "core/base/strings.hpp"
#include "core/store/outputs.hpp"
#include "core/store/workspace.hpp"
#include "core/study/file/input_paths.hpp"
#include "core/study/tasks/task_rows.hpp"

namespace eigenscope::study {
namespace {

/// Returns the task's name, followed by the draw's value for each grid that has more than one.
std::string folder_name(const TaskEntry& task, const Draw& draw) {
    auto name = store::file_name_for(task.name);
    if (task.train_size.size() + task.per_class.size() > 1) {
        name += fmt::format("-rows{}", draw.train.count);
    }
    if (task.label_noise.size() > 1) {
        name += fmt::format("-noise{}", draw.label_noise);
    }
    if (task.data_seed.size() > 1) {
        name += fmt::format("-seed{}", draw.data_seed);
    }
    return name;
}

/// Of the file's other columns, only those that the study names are exported.
std::string exported_text(const TaskData& task, const spec::SplitName& split, std::vector<store::Row> rows) {
    auto named = task.rows_of(split).breakdown;
    named.push_back(task.entry.group_by);
    for (auto& row : rows) {
        std::erase_if(row.columns, [&](const auto& column) { return std::ranges::count(named, column.first) == 0; });
    }
    return store::rows_text(rows);
}

} // namespace

std::vector<std::filesystem::path> export_splits(const StudyFile& study, const std::filesystem::path& folder,
                                                 const Progress& progress) {
    store::Inputs inputs;
    auto paths = study;
    // The data folder is not counted as an input, since it may well hold the output. Its files are protected like any
    // others of the user's.
    paths.data_folder.clear();
    for_each_input_path(paths, [&](const std::string& path) { inputs.emplace_back(path); });
    store::OutputFolder out(folder, "splits", inputs);
    std::vector<std::filesystem::path> written;
    for (const auto& task : read_tasks(study, progress)) {
        if (task.retrieval) {
            continue;
        }
        RowFiles files;
        for (const auto& draw :
             concerning("task " + task.entry.name, [&] { return draw_rows(task, files, progress); })) {
            const std::filesystem::path target = folder_name(task.entry, draw);
            written.push_back(folder / target);
            if (!task.kind->has(spec::Capability::documents)) {
                out.add(study.name, target / "labels.txt", join(task.label_names(), "\n") + '\n');
            }
            out.add(study.name, target / "train.jsonl", exported_text(task, spec::train_split, files.rows(draw.train)));
            for (const auto& [name, split] : draw.splits) {
                out.add(study.name, target / (store::file_name_for(name) + ".jsonl"),
                        exported_text(task, name, files.rows(split.rows)));
                if (split.documents.count > 0) {
                    out.add(study.name, target / (name + "-documents.jsonl"),
                            store::rows_text(files.rows(split.documents)));
                }
            }
        }
    }
    // Either all files are written or none, since rows of two draws side by side could overlap.
    if (const auto taken = out.taken(); !taken.empty()) {
        throw InputError("{}. Nothing was written; name another folder", out.taken_text(taken));
    }
    out.write([](const std::string& /*study*/) { return true; });
    return written;
}

} // namespace eigenscope::study
