#pragma once

#include "core/study/tasks/task_data.hpp"

// Reads one file of a task. Private to core/study.
namespace eigenscope::study {

/// Where one file of a task comes from: a path, or else the catalogue.
struct FileRequest {
    const analysis::TaskKind* kind;
    std::string path;
    const data::CatalogueTask* known = nullptr;
    std::string catalogue_split;
    data::ReadOptions columns;
    std::map<std::string, std::string> label_map;
    /// Columns that the file must have.
    std::vector<std::string> breakdown;
};

/// With no `label_names`, the file's own labels are the task's. `usual_breakdown` applies if the request names no
/// breakdown columns.
std::shared_ptr<const LabelledData> read_labelled(FileRequest request, const StudyFile& study,
                                                  const std::vector<std::string>& label_names, const Progress& progress,
                                                  const std::vector<std::string>& usual_breakdown = {});

} // namespace eigenscope::study
