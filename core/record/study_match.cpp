#include "core/record/study_match.hpp"

#include "core/store/recorded.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::record {
namespace {

std::string model_and_rows(const store::RunRecord& run) {
    const store::RunConfiguration& own = run.configuration;
    return fmt::format("{} with {} training and {} evaluation rows", own.model.name, own.task.train.count,
                       own.task.splits.at(spec::eval_split).rows.count);
}

} // namespace

StudyMatch match_studies(const store::RunRecord& own, const std::vector<store::RunRecord>& runs,
                         const std::vector<store::StudyRecord>& studies) {
    const auto compares = [&](const auto& run) {
        return store::on_same_rows(run, own) && store::may_share_weights(run, own);
    };
    StudyMatch match;
    std::string nearest;
    for (const store::StudyRecord& study : studies) {
        for (const store::RunRecord& run : runs) {
            if (!run.configuration.task.splits.contains(spec::eval_split) || run.configuration.task.predicts ||
                std::ranges::count(study.runs, run.id, &store::StudyRun::id) == 0) {
                continue;
            }
            if (compares(run)) {
                match.studies.push_back(study.name);
                break;
            }
            nearest = fmt::format("'{}' has {}", study.name, model_and_rows(run));
        }
    }
    const auto other_weights =
        std::ranges::find_if(runs, [&](const auto& run) { return store::on_same_rows(run, own) && !compares(run); });
    if (own.configuration.task.train.hash.empty()) {
        match.why_apart = "Its training rows are not known, so it is compared with no other run.";
    } else if (match.studies.empty() && other_weights != runs.end()) {
        match.why_apart = fmt::format("It stands apart from the run {}, which started from other weights. The files "
                                      "of {} have changed in between, or a script changed the model after loading it.",
                                      other_weights->id, own.configuration.model.name);
    } else if (match.studies.empty() && !nearest.empty()) {
        match.why_apart =
            fmt::format("It stands apart, as no study has its model, texts and labels: it has {}, and {}. `eigenscope "
                        "splits` writes a study's rows.",
                        model_and_rows(own), nearest);
    }
    return match;
}

} // namespace eigenscope::record
