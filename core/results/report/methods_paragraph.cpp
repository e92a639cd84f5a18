#include "core/results/report/methods_paragraph.hpp"

#include "core/base/strings.hpp"
#include "core/results/report/training_sentences.hpp"
#include "core/results/runs/run_origin.hpp"
#include "core/results/statistics/retention.hpp"
#include "core/results/wording/lists.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::results {
namespace {

/// Each series that has a run for which `wanted` holds, with all such runs.
RunsBySeries series_with(const RunTable& run_table, const std::function<bool(const store::RunRecord&)>& wanted) {
    RunsBySeries found;
    for (const std::string& series : run_table.series()) {
        RunList runs;
        for (const std::size_t condition : run_table.conditions()) {
            std::ranges::copy_if(run_table.runs(condition, series), std::back_inserter(runs),
                                 [&](const Member& member) { return wanted(member.run()); });
        }
        if (!runs.empty()) {
            found.emplace_back(series, std::move(runs));
        }
    }
    return found;
}

/// Returns "A was …" or "A and B were …", followed by a space, or an empty string if there are no subjects.
std::string sentence_about(const RunsBySeries& subjects, std::string_view predicate) {
    const auto names = subjects | std::views::keys;
    return subjects.empty() ? ""
                            : fmt::format("{} {} {}. ", listed({names.begin(), names.end()}, "and"),
                                          subjects.size() == 1 ? "was" : "were", predicate);
}

std::string task_words(const RunTable& run_table, std::size_t condition, bool trains) {
    const store::Condition& rows = run_table.study().conditions[condition];
    const store::RunRecord& run = run_table.fullest_run(condition);
    std::vector<std::string> facts;
    if (trains && rows.train_rows > 0) {
        facts.push_back(
            counted(rows.train_rows, run.configuration.task.embedding ? "training pair" : "training row") +
            (rows.label_noise > 0 ? fmt::format(" with {:g}% of labels flipped", 100 * rows.label_noise) : ""));
    }
    if (run.scores.contains(spec::eval_split)) {
        facts.push_back(fmt::format("{} on {} evaluation rows", metric_words(rows.metric),
                                    run.configuration.task.splits.at(spec::eval_split).rows.count));
    }
    if (const auto& splits = run.configuration.task.splits;
        splits.contains(spec::eval_split) && splits.at(spec::eval_split).documents.count > 0) {
        facts.push_back(fmt::format("a corpus of {}, and a loss with in-batch negatives",
                                    counted(splits.at(spec::eval_split).documents.count, "document")));
    }
    return facts.empty() ? rows.task : fmt::format("{} ({})", rows.task, join(facts, "; "));
}

/// The seeds of a series' finished runs, for each condition.
std::vector<std::vector<std::int64_t>> finished_seeds(const RunTable& run_table, const std::string& series) {
    std::vector<std::vector<std::int64_t>> all;
    for (const std::size_t condition : run_table.conditions()) {
        std::ranges::transform(run_table.runs(condition, series), std::back_inserter(all.emplace_back()),
                               [](const Member& member) { return member.run().seed; });
    }
    return all;
}

std::string seed_sentence(const RunTable& run_table) {
    std::map<std::string, std::vector<std::string>> by_count;
    for (const std::string& series : run_table.series()) {
        std::vector<std::string> counts;
        for (const auto& seeds : finished_seeds(run_table, series)) {
            counts.push_back(seeds.empty() ? "" : std::to_string(seeds.size()));
        }
        const std::string count = listed(counts, "or");
        by_count[count + (count == "1" ? " seed" : " seeds")].push_back(series);
    }
    std::vector<std::string> clauses;
    for (const auto& [count, series] : by_count) {
        const bool is_all = by_count.size() == 1 && series.size() > 1;
        clauses.push_back(fmt::format("{} had {}", is_all ? "Each method" : listed(series, "and"), count));
    }
    return join(clauses, "; ") + ". ";
}

/// Describes the significance test. Returns an empty string if no difference can be tested.
std::string test_sentence(const RunTable& run_table) {
    const std::string& base = run_table.study().baseline;
    const auto base_seeds = finished_seeds(run_table, base);
    std::set<bool> paired;
    for (const std::string& series : run_table.series()) {
        for (std::size_t condition = 0; const auto& seeds : finished_seeds(run_table, series)) {
            if (const auto& theirs = base_seeds[condition++]; series != base && seeds.size() > 1 && theirs.size() > 1) {
                paired.insert(seeds == theirs);
            }
        }
    }
    if (paired.empty()) {
        return {};
    }
    return fmt::format("Differences from {} were paired by row{}, with 95% confidence intervals from a jackknife over "
                       "seeds and rows, and corrected for multiple comparisons by Holm's procedure. ",
                       base,
                       !paired.contains(false) ? " and seed"
                       : paired.contains(true) ? " and, where both methods had the same seeds, by seed"
                                               : "");
}

std::string origin_sentences(const RunTable& run_table) {
    const auto trained = series_with(
        run_table, [](const store::RunRecord& run) { return run.total_steps > 0 && run.is_trained_here(); });
    const auto imported =
        series_with(run_table, [](const auto& run) { return run.configuration.imported.has_value(); });
    const auto untrained = series_with(run_table, [](const store::RunRecord& run) { return run.total_steps == 0; });
    const bool same_rows = run_table.series().size() > 1 && imported.empty() && untrained.empty();
    const std::string bias_note = selection_bias_note(*run_table.source().contents, run_table.study());
    return (same_rows ? "On each task, all methods had the same rows. " : "") +
           (trained.empty() ? "" : training_sentences(trained)) +
           sentence_about(untrained, "evaluated without training") +
           sentence_about(series_with(run_table, [](const store::RunRecord& run) { return run.is_recorded(); }),
                          "trained by a separate script with its own settings") +
           sentence_about(imported, "trained elsewhere, on rows that are not recorded here") +
           sentence_about(series_with(run_table,
                                      [](const auto& run) {
                                          return run.origin.chosen_on == store::RunOrigin::ChosenOn::other_rows;
                                      }),
                          "evaluated at the best checkpoint, selected on rows separate from the evaluation rows") +
           (bias_note.empty() ? "" : bias_note.substr(1) + ' ');
}

std::string retention_sentence(const RunTable& run_table) {
    std::vector<std::string> measures;
    for (const std::size_t condition : run_table.conditions()) {
        for (const RetentionSet& set : retention_sets(run_table, condition)) {
            measures.push_back(fmt::format(
                "{} ({})", set.is_general() ? "search on Eigenscope's model-written English general set" : set.words(),
                metric_words(set.metric.name)));
        }
    }
    return measures.empty()
               ? ""
               : fmt::format("Retention was measured before and after fine-tuning, by {}. ", listed(measures, "and"));
}

} // namespace

std::string methods_paragraph(const RunTable& run_table) {
    if (run_table.is_of_embeddings()) {
        return fmt::format("We measured the embeddings {}, on {} rows, with Eigenscope {}.",
                           listed(run_table.series(), "and"), run_table.probe_rows(0, spec::eval_split),
                           EIGENSCOPE_VERSION);
    }
    if (run_table.is_comparison()) {
        const std::size_t condition = run_table.conditions().front();
        const store::RunRecord& run = run_table.fullest_run(condition);
        return fmt::format("We compared {} with {} on {} of {}, without training. {}Spectra, RankMe and CKA were "
                           "computed on {} of those texts. Experiments used Eigenscope {}.",
                           listed(run_table.series(), "and"),
                           short_model_names(run_table.study()).at(run_table.study().conditions[condition].model),
                           counted(run.configuration.task.splits.at(spec::eval_split).rows.count, "text"),
                           run.configuration.task.name, retention_sentence(run_table),
                           run_table.probe_rows(condition, spec::eval_split), run.noted("eigenscope"));
    }
    const store::StudyRecord& study = run_table.study();
    const bool trains = !series_with(run_table, [](const store::RunRecord& run) {
                             return run.total_steps > 0 && !run.configuration.imported;
                         }).empty();
    std::vector<std::string> models;
    std::vector<std::string> tasks;
    std::vector<std::string> probe_rows;
    std::vector<std::string> versions;
    for (const std::size_t condition : run_table.conditions()) {
        models.push_back(short_model_names(study).at(study.conditions[condition].model));
        tasks.push_back(task_words(run_table, condition, trains));
        probe_rows.push_back(std::to_string(run_table.probe_rows(condition, spec::eval_split)));
        std::ranges::transform(run_table.runs(condition), std::back_inserter(versions),
                               [](const Member& member) { return member.run().noted("eigenscope"); });
    }
    std::vector<std::string> chosen;
    std::ranges::transform(study.choices | std::views::values, std::back_inserter(chosen), &store::Choice::series);

    std::string text = fmt::format("We {} {} on {}, with {}. ", trains ? "fine-tuned" : "evaluated",
                                   listed(models, "and"), listed(tasks, "and"), listed(run_table.series(), "and"));
    text += seed_sentence(run_table) + origin_sentences(run_table);
    if (!chosen.empty()) {
        text += fmt::format("The settings of {} were chosen on held-out rows, separate from the evaluation rows{}. ",
                            listed(chosen, "and"),
                            chooses_by_retention(study)
                                ? ", as those that kept most of the general set's held-out search score among the "
                                  "settings within a point of the best score"
                                : "");
    }
    text += retention_sentence(run_table);
    text += fmt::format("Spectra and RankMe were computed on {} {}. ", listed(probe_rows, "or"),
                        run_table.probed_rows_words());
    return text + test_sentence(run_table) + fmt::format("Experiments used Eigenscope {}.", listed(versions, "and"));
}

} // namespace eigenscope::results
