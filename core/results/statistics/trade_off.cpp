#include "core/results/statistics/trade_off.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

std::vector<Standing> scored_methods(const RunTable& run_table, std::size_t condition, const Statistic& kept) {
    std::vector<Standing> methods;
    for (const std::string& series : run_table.series()) {
        const RunList runs = run_table.runs(condition, series);
        Cell score = run_table.cell(condition, series, score_on(spec::eval_split));
        // A bias-only model only serves another run.
        if (score.count > 0 && !runs.front().run().configuration.task.predicts) {
            const auto failed = std::ranges::count_if(
                runs, [](const Member& member) { return !std::isnan(member.score()) && learned_nothing(member); });
            methods.push_back(
                {series, std::move(score), run_table.cell(condition, series, kept), static_cast<std::size_t>(failed)});
        }
    }
    return methods;
}

/// A run that learned nothing keeps everything, so only the methods that failed least often stay candidates.
void set_failures_aside(std::vector<Standing>& methods) {
    const auto share = [](const Standing& own) { return static_cast<double>(own.failed_runs) / own.score.count; };
    const double least = share(*std::ranges::min_element(methods, {}, share));
    for (Standing& method : methods) {
        method.status = share(method) > least || share(method) == 1 ? Standing::Status::failed : method.status;
    }
}

/// The tests are not corrected for their number, because a correction would let more poor scorers through.
void test_score(Standing& method, const Standing& rival, const analysis::QuantityInfo& metric) {
    const Estimate shortfall = estimated_difference(method.score, rival.score, metric.widest_difference());
    const bool is_worse = shortfall.verdict() == (metric.better == Better::lower ? "higher" : "lower");
    if (is_worse || method.rival.empty()) {
        method.rival = rival.series;
        method.shortfall = shortfall;
    }
    if (is_worse && method.status == Standing::Status::candidate) {
        method.status = Standing::Status::scores_worse;
    }
}

} // namespace

double pretrained_score(const Member& member) {
    const store::RunRecord& run = member.run();
    return run.configuration.task.embedding && run.majority_scores.contains(spec::eval_split)
               ? analysis::find_metric(member.metric())
                     .shown(analysis::score_in(run.majority_scores.at(spec::eval_split), member.metric()))
               : store::undefined;
}

bool learned_nothing(const Member& member) {
    const store::RunRecord& run = member.run();
    return member.has_failed() ||
           (run.scores.contains(spec::eval_split) && run.majority_scores.contains(spec::eval_split) &&
            member.kind().has_failed(run.scores.at(spec::eval_split), run.majority_scores.at(spec::eval_split),
                                     member.metric(), std::nullopt));
}

bool TradeOff::has_kept_shares() const {
    return std::ranges::any_of(methods, [](const Standing& method) { return method.kept.count > 0; });
}

std::vector<const Standing*> TradeOff::keepers() const {
    std::vector<const Standing*> found;
    for (const Standing& method : methods) {
        if (method.status == Standing::Status::candidate && method.kept.count > 0) {
            found.push_back(&method);
        }
    }
    std::ranges::stable_sort(found, [&](const Standing* first, const Standing* second) {
        return analysis::tied(first->kept.value, second->kept.value)
                   ? metric.beats(first->score.value, second->score.value)
                   : first->kept.value > second->kept.value;
    });
    return found;
}

TradeOff trade_off_in(const RunTable& run_table, std::size_t condition) {
    TradeOff trade{.sets = retention_sets(run_table, condition)};
    auto& methods = trade.methods = scored_methods(run_table, condition, kept_share(run_table, trade.sets));
    if (methods.empty()) {
        return trade;
    }
    trade.metric = analysis::find_metric(run_table.runs(condition, methods.front().series).front().metric());
    trade.pretrained_score = pretrained_score(run_table.runs(condition, methods.front().series).front());
    set_failures_aside(methods);
    for (std::size_t index = 0; index < methods.size(); ++index) {
        if (methods[index].status == Standing::Status::candidate &&
            (!trade.best_scorer ||
             trade.metric.beats(methods[index].score.value, methods[*trade.best_scorer].score.value))) {
            trade.best_scorer = index;
        }
    }
    if (!trade.best_scorer) {
        return trade;
    }
    const Standing& best = methods[*trade.best_scorer];
    const auto baseline = std::ranges::find(methods, run_table.study().baseline, &Standing::series);
    for (Standing& method : methods) {
        throw_if_cancelled(run_table.stop());
        if (&method != &best) {
            test_score(method, best, trade.metric);
        }
        if (method.status == Standing::Status::candidate && baseline != methods.end() && &*baseline != &best &&
            &method != &best && trade.metric.beats(baseline->score.value, method.score.value)) {
            test_score(method, *baseline, trade.metric);
        }
    }
    const auto keepers = trade.keepers();
    trade.nothing_lost =
        best.kept.count > 0 && keepers.size() > 1 &&
        std::ranges::all_of(keepers, [](const Standing* own) { return std::abs(own->kept.value - 100) <= 1; });
    if (trade.nothing_lost || std::ranges::count(methods, Standing::Status::candidate, &Standing::status) == 1) {
        trade.advised = trade.best_scorer;
    } else if (!keepers.empty()) {
        trade.advised = keepers.front() - methods.data();
    }
    return trade;
}

} // namespace eigenscope::results
