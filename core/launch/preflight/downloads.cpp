#include "core/launch/preflight/downloads.hpp"

#include "core/base/strings.hpp"
#include "core/spec/splits.hpp"
#include "core/study/tasks/task_use.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::launch {

std::vector<std::pair<const data::CatalogueTask*, std::string>> catalogue_splits(const study::StudyFile& study) {
    std::vector<std::pair<const data::CatalogueTask*, std::string>> splits;
    const auto add = [&](const std::string& name, const std::string& split) {
        if (const auto* known = data::find_task(name); known != nullptr && known->splits.contains(split)) {
            splits.emplace_back(known, split);
        }
    };
    for (const auto& task : study.tasks) {
        if (task.train.empty() && task.eval.empty()) {
            if (study::needs_training_rows(study, task)) {
                add(task.name, spec::train_split);
            }
            add(task.name, spec::eval_split);
        }
        for (const auto& [name, split] : task.splits) {
            const auto& source = split.task.empty() ? name : split.task;
            if (split.path.empty() && std::ranges::count(study.tasks, source, &study::TaskEntry::name) == 0) {
                add(source, spec::eval_split);
            }
        }
    }
    return splits;
}

std::map<std::string, std::uint64_t> pending_downloads(const study::StudyFile& study) {
    std::map<std::string, std::uint64_t> bytes;
    // One archive often holds both splits.
    std::set<std::string> counted_urls;
    for (const auto& [task, split] : catalogue_splits(study)) {
        if (study.data_folder.empty() && !data::is_fetched(*task, split)) {
            const auto& file = task->splits.at(split).download;
            bytes[task->name] += counted_urls.insert(file.url).second ? file.size : 0;
        }
    }
    return bytes;
}

std::string downloads_text(const std::map<std::string, std::uint64_t>& downloads) {
    std::vector<std::string> parts;
    parts.reserve(downloads.size());
    for (const auto& [name, bytes] : downloads) {
        parts.push_back(bytes == 0 ? name : fmt::format("{} ({})", name, bytes_text(bytes)));
    }
    return join(parts);
}

} // namespace eigenscope::launch
