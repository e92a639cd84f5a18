#include "core/results/tables/change_tables.hpp"

#include "core/results/query/profiles.hpp"
#include "core/results/tables/table_group.hpp"

namespace eigenscope::results {

namespace {

SummaryFigure profile_figure(const RunTable& run_table, std::size_t condition, const std::string& name,
                             std::string_view quantity, const std::string& note) {
    Source source = run_table.source();
    source.selection = {run_table.study().name, condition_key(run_table.study().conditions[condition])};
    const bool several = run_table.study().conditions.size() > 1;
    SummaryFigure figure{
        several ? fmt::format("{}-{}", name, condition + 1) : name,
        layer_profiles(
            source,
            {.quantity = std::string(quantity), .pooling = shown_pooling(run_table, condition), .step = last_step},
            {.stop = run_table.stop()})};
    figure.panel.note = note + (several ? ": " + run_table.phrase(condition, true) : "");
    figure.panel.y.minimum = 0;
    return figure;
}

SummaryFigure weights_figure(const RunTable& run_table, std::size_t condition) {
    return profile_figure(run_table, condition, "weights-by-layer", weight_change,
                          "How far each layer's weights moved");
}

Table changes_by_layer(const RunTable& run_table, Table heading) {
    heading.caption = "CKA is 1 where a layer arranges the probe rows as the base model's does. Weights moved is the "
                      "norm of their change, as a share of their norm in the base model. Layer 0 is the embeddings.";
    Table table = run_table.table(std::move(heading), true, {"Model", "Layer"},
                                  {"CKA of [MEAN]", "CKA of [CLS]", "Weights moved (%)"});
    for (const std::size_t condition : run_table.conditions()) {
        for (const std::string& series : run_table.series()) {
            for (const Member& member : run_table.runs(condition, series)) {
                for (int layer = 0; layer <= member.run().configuration.model.layers; ++layer) {
                    const auto cell = [&](double value, int decimals) {
                        return Cell{.value = value, .decimals = decimals, .runs = {member.run().id}};
                    };
                    table.rows.push_back(row_of(run_table.labels(condition, true),
                                                {{.words = series},
                                                 {.words = std::to_string(layer)},
                                                 cell(cka_of(run_table, member, spec::Pooling::mean, layer), 3),
                                                 cell(cka_of(run_table, member, spec::Pooling::cls, layer), 3),
                                                 cell(weights_moved(layer).read(member), 2)}));
                }
            }
        }
    }
    return table;
}

} // namespace

spec::Pooling shown_pooling(const RunTable& run_table, std::size_t condition) {
    std::vector<const store::RunRecord*> records;
    std::ranges::transform(run_table.runs(condition), std::back_inserter(records),
                           [](const Member& own) { return &own.run(); });
    return shown_pooling_of(records);
}

double cka_of(const RunTable& run_table, const Member& member, spec::Pooling pooling, int layer) {
    double cka = store::undefined;
    run_table.try_reading([&] {
        const Values values = values_of(*run_table.source().cache, member,
                                        {.quantity = "cka", .pooling = pooling, .layer = layer, .step = last_step});
        cka = values.empty() ? cka : values.front().number;
    });
    return cka;
}

Statistic weights_moved(int layer) {
    return evaluated({"weights", std::to_string(layer), spec::eval_split, last_step, std::string(weight_change)}, 2);
}

SummaryFigure cka_figure(const RunTable& run_table, std::size_t condition) {
    SummaryFigure figure = profile_figure(run_table, condition, "cka-by-layer", "cka", "Likeness to the base model");
    figure.caption =
        " CKA is 1 where a layer arranges the texts as it did before, and near 0 where the two are unrelated.";
    return figure;
}

TableGroup declare_change_tables() {
    const auto for_conditions = [](SummaryFigure (*make)(const RunTable&, std::size_t)) {
        return [make](const RunTable& run_table, const std::string& /*name*/) {
            std::vector<SummaryFigure> figures;
            for (const std::size_t condition :
                 run_table.is_comparison() ? run_table.conditions() : std::vector<std::size_t>()) {
                figures.push_back(make(run_table, condition));
            }
            return figures;
        };
    };
    return {
        .tables = {{"changes-by-layer", "Changes by layer", changes_by_layer, &RunTable::is_comparison}},
        .figures = {{"cka-by-layer", for_conditions(cka_figure)}, {"weights-by-layer", for_conditions(weights_figure)}},
        .question = Question::change};
}

} // namespace eigenscope::results
