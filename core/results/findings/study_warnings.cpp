// Warnings about a study's data, and about runs that are missing from its results.

#include "core/base/strings.hpp"
#include "core/data/splits.hpp"
#include "core/results/findings/rules.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

constexpr double heavy_truncation = 0.2;
/// If this share of the evaluation rows is also in the training set, the score may be off by a point or more.
constexpr double heavy_overlap = 0.02;

std::vector<data::Example> examples_in(const std::vector<store::Row>& rows, bool only_queries) {
    std::vector<data::Example> examples;
    examples.reserve(rows.size());
    for (const store::Row& row : rows) {
        examples.push_back({.text = row.text, .text_pair = only_queries ? std::nullopt : row.text_pair});
    }
    return examples;
}

} // namespace

void add_data_warnings(const RunTable& table, std::size_t condition, std::vector<Finding>& findings) {
    const Subject rows{table, condition};
    const RunList runs = table.runs(condition);
    const store::RunRecord& run = table.fullest_run(condition);
    const store::TaskSettings& task = run.configuration.task;

    if (run.total_steps > 0 && run.scores.contains(spec::eval_split)) {
        const bool searches = table.kind(condition).has(spec::Capability::documents);
        const auto train = examples_in(table.workspace().read_rows(task.train), searches);
        const auto eval = examples_in(*table.source().cache->rows(task.splits.at(spec::eval_split).rows), searches);
        if (const std::size_t shared = data::overlapping_rows(train, eval).size(); shared > 0) {
            const double share = static_cast<double>(shared) / static_cast<double>(eval.size());
            findings.push_back(rows.warning(
                share >= heavy_overlap ? Finding::Rank::unsound : Finding::Rank::caution, "overlap",
                fmt::format("On {}, {} of the {} evaluation rows {} also among the training rows, which may {}. Remove "
                            "them from one file, or set drop_duplicates = true.",
                            rows.condition_words(), shared, eval.size(), shared == 1 ? "is" : "are",
                            table.kind(condition).has(spec::Capability::class_predictions)
                                ? fmt::format("raise accuracy by up to {:.1f} points", 100 * share)
                                : "inflate the score"),
                "maps"));
        }
    }

    std::tuple<double, std::string, int> worst;
    for (const Member& member : runs) {
        for (const auto& [split, share] : member.run().truncated) {
            worst =
                std::max(worst, {share, split, spec::integer_of(member.run().configuration.training, "max_length")});
        }
    }
    if (const auto& [share, split, length] = worst; share >= heavy_truncation) {
        findings.push_back(rows.warning(Finding::Rank::imbalance, "truncation",
                                        fmt::format("On {}, {:.0f}% of the {} rows reach max_length = {}, so they are "
                                                    "likely truncated. Try a larger max_length.",
                                                    rows.condition_words(), 100 * share, split, length),
                                        "details"));
        findings.back().view.runs = {run.id};
    }
}

void add_study_warnings(const RunTable& table, std::vector<Finding>& findings) {
    const store::StudyRecord& study = table.study();
    const auto add = [&](Finding::Rank rank, std::string about, std::string text) -> Finding& {
        return findings.emplace_back(Finding{.rank = rank,
                                             .text = std::move(text),
                                             .study = study.name,
                                             .about = std::move(about),
                                             .view = {.page = "details", .selection = {study.name}}});
    };
    for (const std::string& problem : table.problems()) {
        add(Finding::Rank::unsound, "damage", fmt::format("The results are incomplete: {}.", problem));
    }
    std::vector<std::string> unfinished;
    for (const store::StudyRun& entry : study.runs) {
        const store::RunRecord& run = table.source().record(entry.id);
        if (run.status == store::Status::error && !run.method.empty()) {
            const Subject subject{table, entry.condition, entry.series};
            const std::string cause =
                run.non_finite_step == 0
                    ? ": " + run.error
                    : fmt::format(" at step {}, on a loss or gradient that was not finite. The likely cause is too "
                                  "high a learning rate: try learning_rate = {:g}",
                                  run.non_finite_step,
                                  std::min(1e-4, spec::number_of(run.configuration.training, "learning_rate") / 5));
            Finding& found = findings.emplace_back(subject.warning(
                Finding::Rank::failure, "error",
                fmt::format("{}, seed {}, ended in an error{}.", subject.words(), run.seed, cause), "details"));
            found.method = run.methods_text();
            found.view.runs = {run.id};
        } else if (run.status != store::Status::finished && run.status != store::Status::error) {
            unfinished.push_back(run.id);
        }
    }
    if (!unfinished.empty()) {
        add(Finding::Rank::unsound, "unfinished",
            fmt::format("{} of {} {} not finished, so these findings may change.", unfinished.size(),
                        counted(study.runs.size(), "run"), unfinished.size() == 1 ? "has" : "have"))
            .view.page = "training";
    }
}

} // namespace eigenscope::results
