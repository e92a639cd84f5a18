#include "core/launch/preflight/downloads.hpp"

#include "core/base/strings.hpp"
#include "core/data/catalogue.hpp"
#include "core/spec/splits.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::launch {

std::map<std::string, std::uint64_t> pending_downloads(const study::StudyFile& study) {
    std::map<std::string, std::uint64_t> bytes;
    if (!study.data_folder.empty()) {
        return bytes;
    }
    // One archive often holds both splits.
    std::set<std::string> counted_urls;
    const auto add = [&](const std::string& name, const std::string& split) {
        const auto* known = data::find_task(name);
        if (known == nullptr || !known->splits.contains(split) || data::is_fetched(*known, split)) {
            return;
        }
        const auto& file = known->splits.at(split).download;
        bytes[known->name] += counted_urls.insert(file.url).second ? file.size : 0;
    };
    for (const auto& task : study.tasks) {
        if (task.train.empty() && task.eval.empty()) {
            if (task.fine_tune || study.probe || task.eval_fraction) {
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
