#pragma once

#include "core/study/study_file.hpp"

#include <map>

namespace eigenscope::launch {

/// The catalogue's tasks that reading the study would download, with their bytes; 0 where the size is not known.
std::map<std::string, std::uint64_t> pending_downloads(const study::StudyFile& study);

/// "rte (697.2 kB), chemprot"
std::string downloads_text(const std::map<std::string, std::uint64_t>& downloads);

} // namespace eigenscope::launch
