#pragma once

#include "core/launch/preflight/findings.hpp"
#include "core/study/file/study_file.hpp"

#include <memory>
#include <set>

namespace eigenscope::launch {

struct CheckRequest {
    study::StudyFile study;
    std::filesystem::path workspace;
    /// If not empty, the study cannot be planned yet for this reason; its models and tasks are still looked at.
    std::string incomplete;
    /// The catalogue's tasks that the user has agreed to download.
    std::set<std::string> may_download;
};

/// Checks one study after another, and remembers the models and tasks that it has read, so that most edits cost only
/// the planning. It blocks, and serves one thread at a time.
class StudyCheck {
public:
    StudyCheck();
    ~StudyCheck();

    /// `publish` is called whenever there are new findings. Errors become the verdict; only Cancelled is thrown.
    Verdict run(const CheckRequest& request, const std::function<void(const Findings&)>& publish,
                const Progress& progress);

private:
    class Memory;
    std::unique_ptr<Memory> memory_;
};

} // namespace eigenscope::launch
