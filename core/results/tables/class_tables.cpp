// Scores class by class.
#include "core/analysis/stats/scores.hpp"
#include "core/results/tables/table_group.hpp"

namespace eigenscope::results {
namespace {

Table scores_by_class(const RunTable& run_table, Table heading) {
    using Counts = analysis::ClassCounts;
    heading.caption =
        fmt::format("Scores on the evaluation set, in per cent: {}. Failed runs are included.", cell_legend);
    Table table = run_table.table(std::move(heading), true, {"Label", "Rows", "Score"}, run_table.series());
    for (const std::size_t condition : run_table.conditions()) {
        if (!run_table.kind(condition).has(spec::Capability::right_or_wrong)) {
            continue;
        }
        std::map<std::string, std::map<int, Counts>> by_run;
        std::vector<std::string> labels;
        for (const Member& member : run_table.runs(condition)) {
            if (!std::isnan(member.score()) && member.stored.damage.empty()) {
                run_table.try_reading([&] {
                    const auto read = run_table.source().cache->predictions(member.run(), spec::eval_split);
                    auto& counts = by_run[member.run().id];
                    counts = read->target.empty() ? analysis::count_classes(read->label, read->prediction) : counts;
                    for (int label = 0; const Counts& own : analysis::count_labels(read->target, read->estimate)) {
                        counts[label++] = own;
                    }
                    labels = member.run().configuration.task.splits.at(spec::eval_split).label_names;
                });
            }
        }
        for (int label = 0; label < std::ssize(labels); ++label) {
            const std::string rows = fmt::to_string(by_run.begin()->second[label].labelled);
            for (const auto& [title, score] :
                 {std::pair("Precision", &Counts::precision), {"Recall", &Counts::recall}, {"F1", &Counts::f1}}) {
                const auto read = [&](const Member& member) {
                    return by_run.contains(member.run().id) ? 100 * (by_run[member.run().id][label].*score)()
                                                            : store::undefined;
                };
                table.rows.push_back(
                    run_table.row(condition, {labels[label], rows, title}, {.read = read, .better = Better::neither}));
            }
        }
    }
    return table;
}

} // namespace

TableGroup declare_class_tables() {
    return {.tables = {{"scores-by-class", "Scores by class", scores_by_class}},
            .speed = Speed::slow,
            .suits_embeddings = true};
}

} // namespace eigenscope::results
