#include "core/results/report/single_items.hpp"

#include "core/results/figures/draw.hpp"
#include "core/results/figures/standard_figures.hpp"
#include "core/results/recipes/later_runs.hpp"
#include "core/results/tables/study_results.hpp"
#include "core/results/wording/escaping.hpp"
#include "core/store/scoring.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace eigenscope::results {
namespace {

std::string json_line(const nlohmann::json& object) {
    return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

const store::StudyRecord& select_one_study(Source& source) {
    auto studies = studies_named(*source.contents, source.selection.study);
    if (studies.size() > 1 && studies.back()->name == no_study) {
        studies.pop_back();
    }
    if (source.selection.study.empty() && std::ranges::count(studies, false, &store::StudyRecord::superseded) > 0) {
        std::erase_if(studies, [](const auto* study) { return study->superseded; });
    }
    if (studies.size() != 1) {
        std::vector<std::string> names;
        std::ranges::transform(studies, std::back_inserter(names), &store::StudyRecord::name);
        throw names.empty() ? InputError("the workspace holds no study yet")
                            : InputError("the workspace has several studies; name one of {}", names);
    }
    source.selection = {studies.front()->name};
    return *studies.front();
}

template <typename Item>
void append_names(std::vector<std::string>& names, const std::vector<Item>& items) {
    std::ranges::transform(items, std::back_inserter(names), &Item::name);
}

/// The standard figures, followed by the saved ones under the names "saved/NAME".
std::vector<FigureSpec> figure_recipes(const Source& source) {
    auto specs = standard_figures(*source.contents, source.selection);
    for (const auto& file : figure_files(source.cache->workspace())) {
        if (const FigureSpec saved = read_figure(file); saved.selection.study == source.selection.study) {
            specs.emplace_back(with_later_runs(*source.contents, saved)).name = "saved/" + saved.name;
        }
    }
    return specs;
}

std::string chosen_condition(const store::StudyRecord& study, const std::string& task) {
    const auto names = condition_names(study);
    const auto found = task.empty() && names.size() == 1 ? names.begin() : std::ranges::find(names, task);
    if (found == names.end()) {
        throw InputError("the figure shows one task at a time; name one of {}", names);
    }
    return condition_key(study.conditions[found - names.begin()]);
}

} // namespace

std::string item_names_json(Source source, const Progress& progress) {
    const store::StudyRecord& study = select_one_study(source);
    const Results results = results_of(source, {}, progress);
    std::vector<std::string> tables;
    std::vector<std::string> figures;
    append_names(tables, results.tables);

    append_names(figures, figure_recipes(source));
    append_names(figures, results.figures);
    return json_line(
        {{"study", study.name}, {"tasks", condition_names(study)}, {"tables", tables}, {"figures", figures}});
}

std::string table_json(Source source, const std::string& name, const Progress& progress) {
    select_one_study(source);
    if (const auto table = table_named(source, name, progress)) {
        return json_line({{"html", to_html(*table)},
                          {"markdown", to_markdown(*table)},
                          {"latex", to_latex(*table)},
                          {"csv", to_csv(*table)}});
    }
    std::vector<std::string> names;
    append_names(names, results_of(source, {}, progress).tables);
    throw names.empty() ? InputError("there are no tables until a run has finished")
                        : InputError("{}", unknown_name_message("table", name, names));
}

std::string figure_json(Source source, const std::string& name, const std::string& task, const Painter& painter,
                        const store::LayerProvider& provide, const Progress& progress) {
    const store::StudyRecord& study = select_one_study(source);
    const auto encoded = [&](const Figure& figure, const PageSetup& page) {
        return json_line({{"svg", painter.encode(figure, page, "svg")}, {"csv", painter.encode(figure, page, "csv")}});
    };
    if (const auto summary = summary_named(source, name, progress)) {
        return encoded({{std::make_shared<Panel>(summary->panel)}}, {});
    }
    if (!name.starts_with("saved/")) {
        source.selection.condition = chosen_condition(study, task);
    }
    const auto specs = figure_recipes(source);
    const auto spec = std::ranges::find(specs, name, &FigureSpec::name);
    if (spec == specs.end()) {
        std::vector<std::string> names;
        append_names(names, specs);
        append_names(names, results_of(source, {.speed = Speed::quick}, progress).figures);
        throw InputError("{}", unknown_name_message("figure", name, names));
    }
    Figure figure = draw_figure(source, *spec, provide, progress);
    const std::string why_empty = figure.panels.empty() ? "No run has begun" : figure.panels.front()->message;
    std::erase_if(figure.panels, [](const auto& panel) { return !panel->message.empty(); });
    if (figure.panels.empty()) {
        throw InputError("the figure '{}' has nothing to show: {}", name, why_empty);
    }
    return encoded(figure, spec->page);
}

std::string map_page(Source source, const std::string& task, Texts texts, const Progress& progress) {
    const store::StudyRecord& study = select_one_study(source);
    source.selection.condition = chosen_condition(study, task);
    const std::string element = interactive_map(source, texts, progress);
    if (element.empty()) {
        throw InputError("there is nothing to map, as no run has stored its vectors yet");
    }

    return web_page(html_text(study.name), element, true);
}

std::string vectors_message(const Source& source, VectorAddress address, const store::LayerProvider& provide,
                            const Progress& progress) {
    const StoredRun& stored = source.contents->run(address.run);
    const store::RunRecord& run = *stored.record;
    address.step = address.step == last_step ? stored.snapshot_at(last_step) : address.step;
    if (std::ranges::count(stored.snapshots, address.step) == 0) {
        throw InputError("the run {} has snapshots of the steps {} only", run.id, stored.snapshots);
    }
    if (address.layer > run.configuration.model.layers) {
        throw InputError("the model has the layers 0 to {}, not {}", run.configuration.model.layers, address.layer);
    }
    const auto rows = source.cache->rows(Member{stored, store::Condition()}.rows(address.split));
    address.all_rows = true;
    auto sample = source.cache->sample(address);
    const bool is_lower = address.layer != top_layer && address.layer < run.configuration.model.layers;
    if (sample->vectors.empty() && (is_lower || address.split == spec::train_split)) {
        provide(address.computed_layers(), progress);
        sample = source.cache->sample(address);
    }
    const Matrix& vectors = sample->vectors;
    if (vectors.empty()) {
        throw InputError("the run {} did not keep these vectors at step {}", run.id, address.step);
    }
    const analysis::TaskKind& kind = store::kind_of(run.configuration.task);
    const spec::Labels predictions{sample->predictions, sample->estimates};
    auto described = nlohmann::json::array();
    for (std::size_t index = 0; index < vectors.rows; ++index) {
        const store::Row& row = rows->at(sample->examples.at(index));
        const bool predicted =
            index < predictions.size() && (predictions.classes.empty() || predictions.classes[index] >= 0);
        const nlohmann::json none;
        described.push_back(
            {{"row", row.row},
             {"text", row.text},
             {"text_pair", row.text_pair ? nlohmann::json(*row.text_pair) : none},
             {"label", row.label.empty() ? none : nlohmann::json(row.label)},
             {"prediction", predicted ? nlohmann::json(kind.text(predictions, index, sample->label_names)) : none}});
    }
    return json_line({{"step", address.step}, {"columns", vectors.columns}, {"rows", described}})
        .append(reinterpret_cast<const char*>(vectors.values.data()), vectors.values.size() * sizeof(float));
}

} // namespace eigenscope::results
