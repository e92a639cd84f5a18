#include "core/results/report/study_setup.hpp"

#include "core/base/strings.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

std::string settings_words(const spec::Values& values) {
    std::vector<std::string> words;
    for (const auto& [key, value] : values) {
        if (!std::holds_alternative<std::monostate>(value)) {
            words.push_back(key + " = " + spec::value_text(value));
        }
    }
    return join(words);
}

} // namespace

std::vector<Table> setup_tables(const RunTable& run_table) {
    if (run_table.is_of_embeddings()) {
        return {};
    }
    Table data = run_table.table(
        {.name = "data", .title = "Models and data", .caption = "Each hash is the start of the content's SHA-256."},
        true, {}, {"Encoder", "Its hash", "Outputs", "Rows", "Training rows' hash"});
    Table methods = run_table.table({.name = "settings",
                                     .title = "Settings",
                                     .caption = "Settings are named as in a study file, with every default written "
                                                "out. A recorded run has the settings that its script stated."},
                                    true, {"Method"}, {"Seeds", "Parameters", "Training"});
    for (const std::size_t condition : run_table.conditions()) {
        const auto& configuration = run_table.fullest_run(condition).configuration;
        const store::ModelRef& model = configuration.model;
        std::vector<std::string> rows{configuration.task.train.hash.empty()
                                          ? "train not known"
                                          : fmt::format("train {}", configuration.task.train.count)};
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
             {.words = std::to_string(configuration.task.head_outputs())},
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
