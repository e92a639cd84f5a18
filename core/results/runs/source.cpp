#include "core/results/runs/source.hpp"

#include "core/base/named.hpp"

#include <algorithm>

namespace eigenscope::results {

Member member_in(const Contents& contents, const RunSelection& selection, const std::string& id) {
    const auto [own, condition] = locate(contents, selection);
    std::optional<std::size_t> found;
    for (const store::StudyRun& entry : own.runs) {
        found = entry.id == id && found != condition ? entry.condition : found;
    }
    return {contents.run(id), own.conditions.at(found.value_or(condition))};
}

Member Source::member(const std::string& id) const {
    return member_in(*contents, selection, id);
}

Source open_source(const store::Workspace& workspace, const std::string& study) {
    return {std::make_shared<SnapshotCache>(workspace), read_contents(workspace), {study}};
}

std::vector<const store::StudyRecord*> studies_named(const Contents& contents, const std::string& name) {
    if (!name.empty()) {
        return {&find_named(contents.studies, "study", name)};
    }
    std::vector<const store::StudyRecord*> all(contents.studies.size());
    std::ranges::transform(contents.studies, all.begin(), [](const auto& study) { return &study; });
    return all;
}

bool has_final_weights(const Source& source, const std::string& run) {
    const store::RunRecord& record = source.record(run);
    return record.status == store::Status::finished && (!record.scores.empty() || record.is_compared()) &&
           (record.configuration.imported ||
            std::filesystem::exists(source.cache->workspace().run(run).checkpoint_path())) &&
           !record.is_recorded();
}

bool can_predict(const Source& source, const std::string& run) {
    return has_final_weights(source, run) && !source.record(run).configuration.task.outputs.empty();
}

} // namespace eigenscope::results
