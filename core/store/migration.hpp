#pragma once

#include "core/store/workspace.hpp"

#include <functional>

// Migration from format 1 to format 2. Each file states its own format and is upgraded as it is read, so a workspace
// that is read-only, or whose migration was killed, reads as a migrated one does. Private to core/store.
namespace eigenscope::store {

/// For a record without `origin`. Removes the keys of its provenance that held the same facts as strings.
RunOrigin take_origin(RunRecord& run);

/// Adds the settings that did not exist when the record was written, in either format.
void add_later_settings(RunRecord& run);
void add_later_settings(StudyRecord& study);

/// Corrects the run's majority scores.
void upgrade_run(RunRecord& run, const std::filesystem::path& workspace);

/// Takes the study's resolved settings from its runs.
void upgrade_study(StudyRecord& study, const std::filesystem::path& workspace);

/// A study's text without the key `defaults`.
std::string upgraded_source(const std::string& source);

/// Writes the upgraded records, and then calls `mark`. Leaves alone a workspace that is read-only, a mirror or in use.
void migrate(const Workspace& workspace, const std::function<void()>& mark);

} // namespace eigenscope::store
