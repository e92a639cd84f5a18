#pragma once

#include "core/base/progress.hpp"
#include "core/study/file/study_file.hpp"

#include <functional>

namespace eigenscope::study {

/// What `eigenscope compare` is asked. A model is a hub id, a folder, an adapter, a Trainer's folder or a run.
struct Comparison {
    std::string base;
    std::vector<std::string> tuned;
    /// Without a file, the texts are those of the general set.
    std::string texts;
    data::ReadOptions reading;
    std::vector<std::string> retention;
    std::vector<std::string> head_labels;
    /// The study's name. By default it names the models and the texts.
    std::string name;
    std::optional<int> max_length;
    std::string precision = "auto";
    std::string device = "auto";
};

/// Writes a finished run's model into a new folder.
using ExportRun = std::function<void(const std::filesystem::path& run, const std::filesystem::path& folder)>;

/// Returns the study that makes the comparison. The general set's texts, and the model of any run, are put into the
/// workspace's folder `compared`.
StudyFile comparison_study(const Comparison& asked, const std::filesystem::path& workspace, const ExportRun& export_run,
                           const Progress& progress);

} // namespace eigenscope::study
