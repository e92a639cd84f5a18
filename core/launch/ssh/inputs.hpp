#pragma once

#include "core/store/mirror.hpp"
#include "core/study/plan/plan.hpp"

#include <set>

// A study's files on the laptop, and their paths on the host.
namespace eigenscope::launch::ssh {

/// Paths are relative to the laptop's root.
struct Inputs {
    std::set<std::string> files;
    /// The folders that are read as a whole, so that a file left in one by an earlier launch would change the study.
    std::set<std::string> folders;
    std::uint64_t bytes = 0;
    /// Whether every user of this machine may read them all.
    bool are_public = true;
};

/// Returns only the files that the study reads. Hub models and the catalogue's downloads are left for the host to
/// fetch.
Inputs inputs_of(const study::Plan& plan);

/// The study as the host runs it.
study::StudyFile for_host(study::StudyFile study, const store::Mirror& copy);

/// Returns a record from the host with the laptop's paths and `on` restored, so that it can be edited and launched from
/// the copy.
store::StudyRecord for_laptop(store::StudyRecord record, const store::Mirror& copy);

} // namespace eigenscope::launch::ssh
