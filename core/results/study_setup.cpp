#include "core/results/study_setup.hpp"

#include "core/base/strings.hpp"
#include "core/results/lists.hpp"
#include "core/results/names.hpp"
#include "core/store/recorded.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::results {
namespace {

using RunWords = std::function<std::string(const store::RunRecord&)>;

bool trained_here(const store::RunRecord& run) {
    return run.total_steps > 0 && !run.configuration.imported && !store::is_recorded(run);
}

/// Of the runs that trained here, or failing that of all.
RunList described_runs(const RunTable& run_table) {
    RunList all;
    RunList trained;
    for (const std::size_t condition : run_table.conditions()) {
        for (const Member& member : run_table.runs(condition)) {
            (trained_here(member.run()) && !member.run().configuration.task.predicts ? trained : all).push_back(member);
        }
    }
    return trained.empty() ? all : trained;
}

std::string each_of(const RunList& runs, const RunWords& words) {
    std::vector<std::string> all;
    std::ranges::transform(runs, std::back_inserter(all), [&](const Member& member) { return words(member.run()); });
    return listed(all, "or");
}

RunWords recorded(const std::string& key) {
    return [key](const store::RunRecord& run) { return run.provenance.contains(key) ? run.provenance.at(key) : ""; };
}

std::string settings_words(const spec::Values& values) {
    std::vector<std::string> words;
    for (const auto& [key, value] : values) {
        if (!std::holds_alternative<std::monostate>(value)) {
            words.push_back(key + " = " + spec::value_text(value));
        }
    }
    return join(words);
}

std::string training_sentences(const RunList& runs) {
    const auto setting = [&](const std::string& key) {
        return each_of(
            runs, [&](const store::RunRecord& run) { return spec::value_text(run.configuration.training.at(key)); });
    };
    return fmt::format("Training used AdamW for {} epochs, with batches of {} rows cut to {} tokens, a peak learning "
                       "rate of {}, linear warm-up over {} of the updates and then linear decay, weight decay {}, and "
                       "gradients clipped at {}. It ran in {} on {}. ",
                       setting("epochs"), setting("batch_size"), setting("max_length"), setting("learning_rate"),
                       setting("warmup_ratio"), setting("weight_decay"), setting("max_grad_norm"),
                       each_of(runs, recorded("precision")), each_of(runs, recorded("device_name")));
}

} // namespace

std::string methods_paragraph(const RunTable& run_table) {
    const store::StudyRecord& study = run_table.study();
    const RunList runs = described_runs(run_table);
    const bool trained = trained_here(runs.front().run());
    std::vector<std::string> models;
    std::vector<std::string> tasks;
    std::vector<std::string> seeds;
    std::vector<std::string> probe_rows;
    for (const std::size_t condition : run_table.conditions()) {
        const store::Condition& rows = study.conditions[condition];
        const auto& splits = run_table.runs(condition).front().run().configuration.task.splits;
        models.push_back(short_model_names(study).at(rows.model));
        tasks.push_back(fmt::format(
            "{} ({} training rows{}; {} on {} evaluation rows)", rows.task, rows.train_rows,
            rows.label_noise > 0 ? fmt::format(" with {:g}% of labels flipped", 100 * rows.label_noise) : "",
            metric_words(rows.metric), splits.at(spec::eval_split).rows.count));
        probe_rows.push_back(std::to_string(run_table.probe_rows(condition, spec::eval_split)));
    }
    for (const Member& member : runs) {
        const auto condition = &member.condition - study.conditions.data();
        const auto entry = std::ranges::find(study.runs, member.run().id, &store::StudyRun::id);
        seeds.push_back(std::to_string(run_table.runs(condition, entry->series).size()));
    }

    std::string text = fmt::format("We {} {} on {}, with {}. Each method had {} seed{} and the same rows. ",
                                   trained || store::is_recorded(runs.front().run()) ? "fine-tuned" : "evaluated",
                                   listed(models, "and"), listed(tasks, "and"), listed(run_table.series(), "and"),
                                   listed(seeds, "or"), listed(seeds, "or") == "1" ? "" : "s");
    text += trained ? training_sentences(runs) : "";
    text += study.choices.empty() ? "" : "Settings were chosen on held-out rows, apart from the evaluation rows. ";
    text += fmt::format("Spectra and RankMe were taken on {} evaluation rows. ", listed(probe_rows, "or"));
    if (run_table.series().size() > 1) {
        text += fmt::format("Differences from {} were paired by seed and row, with 95% intervals from a jackknife over "
                            "both, and corrected for the number of methods by Holm's procedure. ",
                            study.baseline);
    }
    return text + fmt::format("Experiments used Eigenscope {}.", each_of(runs, recorded("eigenscope")));
}

std::vector<Table> setup_tables(const RunTable& run_table) {
    Table data = run_table.table(
        {.name = "data", .title = "Models and data", .caption = "Hashes are the start of a SHA-256 of the content."},
        true, {}, {"Encoder", "Its hash", "Classes", "Rows", "Training rows' hash"});
    Table methods = run_table.table(
        {.name = "settings", .title = "Settings", .caption = "As in a study file, with every default written out."},
        true, {"Method"}, {"Seeds", "Parameters", "Training"});
    for (const std::size_t condition : run_table.conditions()) {
        const auto& configuration = run_table.fullest_run(condition).configuration;
        const store::ModelRef& model = configuration.model;
        std::vector<std::string> rows{fmt::format("train {}", configuration.task.train.count)};
        for (const auto& [name, split] : configuration.task.splits) {
            rows.push_back(fmt::format("{} {}", name, split.rows.count));
        }
        data.rows.push_back(row_of(
            run_table.labels(condition, true),
            {{.words =
                  fmt::format("{}, {} layers of width {}",
                              short_model_names(run_table.study()).at(run_table.study().conditions[condition].model),
                              model.layers, model.hidden_size)},
             {.words = model.hash.substr(0, 12)},
             {.words = std::to_string(configuration.task.outputs.size())},
             {.words = join(rows)},
             {.words = configuration.task.train.hash.substr(0, 12)}}));
        for (const std::string& series : run_table.series()) {
            std::vector<std::string> seeds;
            const RunList runs = run_table.runs(condition, series);
            std::ranges::transform(runs, std::back_inserter(seeds),
                                   [](const Member& own) { return std::to_string(own.run().seed); });
            if (!runs.empty()) {
                const auto& own = runs.front().run().configuration;
                std::string parameters = settings_words(own.parameters);
                for (const auto& [name, values] : own.with) {
                    parameters += fmt::format("; with {}: {}", name, settings_words(values));
                }
                methods.rows.push_back(row_of(run_table.labels(condition, true),
                                              {{.words = series},
                                               {.words = join(seeds)},
                                               {.words = parameters},
                                               {.words = own.imported ? "imported" : settings_words(own.training)}}));
            }
        }
    }
    return {data, methods};
}

} // namespace eigenscope::results
