#pragma once

#include "core/results/cache/snapshot_cache.hpp"
#include "core/results/runs/member.hpp"
#include "core/results/runs/run_selection.hpp"

namespace eigenscope::results {

/// Everything that a worker thread needs to query the selected runs.
struct Source {
    std::shared_ptr<SnapshotCache> cache;
    std::shared_ptr<const Contents> contents;
    RunSelection selection;

    const store::RunRecord& record(const std::string& id) const { return *contents->run(id).record; }
    /// Throws InputError if the selection's study is missing.
    const store::StudyRecord& study() const { return locate(*contents, {selection.study}).first; }
    /// The run as a member of the selected condition if it belongs to it, and otherwise of its own condition.
    Member member(const std::string& id) const;
};

/// The same as `Source::member`, where there is no cache.
Member member_in(const Contents& contents, const RunSelection& selection, const std::string& id);

/// The workspace as it is now, with the named study selected.
Source open_source(const store::Workspace& workspace, const std::string& study = {});

/// The named study, or all studies if the name is empty. Throws InputError, with the nearest name, if it is missing.
std::vector<const store::StudyRecord*> studies_named(const Contents& contents, const std::string& name);

/// Whether the run has finished, and its weights are still there.
bool has_final_weights(const Source& source, const std::string& run);
/// Whether the run has finished with a head whose weights are still there.
bool can_predict(const Source& source, const std::string& run);

} // namespace eigenscope::results
