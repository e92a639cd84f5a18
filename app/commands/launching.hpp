#pragma once

#include "core/results/runs/source.hpp"
#include "core/study/file/study_file.hpp"

#include <functional>

namespace eigenscope::app {

struct LaunchOptions {
    std::string workspace;
    /// The file that the study was read from, if any.
    std::string file;
    bool dry_run = false;
    bool redo = false;
    bool new_defaults = false;
    bool wait = true;
};

/// Plans and runs the study, and then gives `show` its results. Throws afterwards if a run did not finish.
void launch_study(const study::StudyFile& study, const LaunchOptions& options,
                  const std::function<void(const results::Source&)>& show);

} // namespace eigenscope::app
