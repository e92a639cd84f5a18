// The table that sets the methods side by side, by score, by what they kept, and by diversity.

#include "core/base/strings.hpp"
#include "core/evaluation/retention.hpp"
#include "core/results/statistics/diversity.hpp"
#include "core/results/statistics/stages.hpp"
#include "core/results/statistics/trade_off.hpp"
#include "core/results/tables/table_group.hpp"
#include "core/results/tables/trade_off_tables.hpp"

namespace eigenscope::results {
namespace {

/// Says how REPINA-MLP's network is initialised. A series' name omits `start` where it is the study's default.
std::string start_caption(const RunTable& run_table) {
    std::map<std::string, std::set<std::string>> series_by_start;
    for (const auto condition : run_table.conditions()) {
        for (const auto& series : run_table.series()) {
            for (const auto& member : run_table.runs(condition, series)) {
                const auto& parameters = member.run().configuration.parameters;
                if (member.run().method == "repina-mlp" && !member.run().configuration.imported &&
                    series.find("start =") == std::string::npos) {
                    series_by_start[parameters.contains("start") ? spec::choice_of(parameters, "start") : "glorot"]
                        .insert(series);
                }
            }
        }
    }
    std::string caption;
    for (const auto& [start, series] : series_by_start) {
        caption += fmt::format(" In {}, the MLP starts {}.", join({series.begin(), series.end()}),
                               start == "glorot" ? "at random (Glorot), as in the paper" : "as the identity");
    }
    return caption;
}

/// Names the series that are missing because none of their settings has been chosen yet.
std::string pending_caption(const store::StudyRecord& study) {
    std::set<std::string> pending;
    for (const auto& run : study.runs) {
        const auto decides = [&](const auto& entry) {
            return entry.second.condition == run.condition && entry.second.series == run.series;
        };
        if (!run.setting.empty() && std::ranges::none_of(study.choices, decides)) {
            pending.insert(run.series);
        }
    }
    return pending.empty()
               ? ""
               : fmt::format(
                     " These methods are left out until all their trials have finished and the study is run again to "
                     "choose a setting: {}.",
                     join({pending.begin(), pending.end()}));
}

/// Files of embeddings have no scores, seeds or pre-trained model.
Table embeddings_table(const RunTable& run_table, Table table) {
    table.title = "Embeddings side by side";
    table.caption = diversity_caption(run_table);
    table.columns = {"File"};
    for (const std::string measure : tabulated_measures) {
        table.columns.push_back(tabulated(measure).label());
    }
    for (const std::string& series : run_table.series()) {
        auto& row = table.rows.emplace_back(1, Cell{.words = series});
        for (const std::string measure : tabulated_measures) {
            const Cell cell = run_table.cell(0, series, diversity_of(run_table, measure, Stage::tuned));
            row.push_back({.value = cell.value, .runs = cell.runs});
        }
    }
    return table;
}

/// The columns on what the model can still do. Each condition has its own sets, since a task is not probed on itself.
class RetentionColumns {
public:
    explicit RetentionColumns(const RunTable& run_table) : run_table_(run_table) {
        for (const auto condition : run_table.conditions()) {
            for (const RetentionSet& set : sets_[condition] = retention_sets(run_table, condition)) {
                has_shares_ = has_shares_ || set.counts;
                has_general_ = has_general_ || set.is_general();
                // The probes of tasks that are fine-tuned too have tables of their own.
                const bool is_tuned =
                    std::ranges::count(run_table.study().conditions, set.key.set, &store::Condition::task) > 0;
                if (!is_tuned && std::ranges::count(titles_, set.title()) == 0) {
                    titles_.push_back(set.title());
                }
            }
        }
    }

    std::vector<std::string> names() const {
        std::vector<std::string> names(has_shares_ ? 1 : 0, "Kept (%)");
        names.insert(names.end(), titles_.begin(), titles_.end());
        names.insert(names.end(), has_general_ ? 1 : 0, "Neighbours kept (%)");
        return names;
    }

    void add_statistics(std::size_t condition, std::vector<StagedStatistic>& columns) const {
        const std::vector<RetentionSet>& sets = sets_.at(condition);
        const auto whole_before = [](const Statistic& share) {
            const Statistic whole{[=](const Member& member) { return std::isnan(share.read(member)) ? NAN : 100.0; }};
            return [=](Stage stage) { return stage == Stage::tuned ? share : whole; };
        };
        if (has_shares_) {
            columns.emplace_back(whole_before(kept_share(run_table_, sets)));
        }
        for (const std::string& title : titles_) {
            const auto set = std::ranges::find(sets, title, &RetentionSet::title);
            columns.emplace_back([set, is_missing = set == sets.end()](Stage stage) {
                return is_missing ? Statistic{[](const Member&) { return store::undefined; }} : set->score(stage);
            });
        }
        if (has_general_) {
            columns.emplace_back(
                whole_before(evaluated({"retention", "", store::general_set, last_step, evaluation::neighbours_kept})));
        }
    }

    std::string caption() const {
        const bool measured = std::ranges::any_of(sets_, [](const auto& own) { return !own.second.empty(); });
        return fmt::format("{}{}",
                           has_shares_ ? kept_caption
                           : measured
                               ? "The pre-trained model is near chance on the other tasks, so they cannot show a loss."
                               : "What the model can still do on other tasks was not measured.",
                           has_general_ ? " Neighbours kept is the share of each general text's nearest neighbours by "
                                          "cosine that stayed the same. "
                                        : " ");
    }

private:
    const RunTable& run_table_;
    std::map<std::size_t, std::vector<RetentionSet>> sets_;
    std::vector<std::string> titles_;
    bool has_shares_ = false;
    bool has_general_ = false;
};

Table methods_side_by_side(const RunTable& run_table, Table heading) {
    if (run_table.is_of_embeddings()) {
        return embeddings_table(run_table, std::move(heading));
    }
    const RetentionColumns retention(run_table);
    std::vector<std::string> names = retention.names();
    names.insert(names.begin(), "Score");
    std::vector<StagedStatistic> geometry;
    // GM-k and HM-k can mislead without RankMe and the mean norm, so those come first, where a narrow window shows
    // them.
    for (const char* prefix : {"rankme", "centred_rankme", "mean_norm", "gm", "hm"}) {
        for (const std::string measure : tabulated_measures) {
            if (measure.starts_with(prefix)) {
                names.push_back(tabulated(measure).label());
                geometry.emplace_back(
                    [&run_table, measure](Stage stage) { return diversity_of(run_table, measure, stage); });
            }
        }
    }
    heading.caption = "Mean ± SD over seeds, with the number of runs in brackets, failed runs included. "
                      "Scores are on the evaluation set" +
                      run_table.if_per_cent(", in per cent") + '.' + run_table.other_unit_note() + ' ' +
                      retention.caption() + diversity_caption(run_table) + start_caption(run_table) +
                      pending_caption(run_table.study());
    auto table = run_table.table(std::move(heading), true, {"Method"}, names);
    for (const auto condition : run_table.conditions()) {
        std::vector<StagedStatistic> columns = {[](Stage stage) {
            return stage == Stage::tuned ? score_on(spec::eval_split) : Statistic{pretrained_score};
        }};
        retention.add_statistics(condition, columns);
        columns.insert(columns.end(), geometry.begin(), geometry.end());
        add_method_rows(run_table, condition, columns, table);
    }
    return table;
}

} // namespace

TableGroup declare_comparison_table() {
    return {.tables = {{"comparison", "Methods side by side", methods_side_by_side}},
            .question = Question::choice,
            .suits_embeddings = true};
}

} // namespace eigenscope::results
