#pragma once

#include "core/data/catalogue.hpp"
#include "core/study/file/study_file.hpp"

#include <map>

namespace eigenscope::launch {

/// The catalogue's tasks and splits that the study reads, from downloads or from its data_folder.
std::vector<std::pair<const data::CatalogueTask*, std::string>> catalogue_splits(const study::StudyFile& study);

/// The catalogue's tasks that reading the study would download, with their bytes; 0 where the size is not known.
std::map<std::string, std::uint64_t> pending_downloads(const study::StudyFile& study);

/// Returns a list such as "rte (697.2 kB), chemprot".
std::string downloads_text(const std::map<std::string, std::uint64_t>& downloads);

} // namespace eigenscope::launch
