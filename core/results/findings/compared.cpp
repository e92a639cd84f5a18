#include "core/evaluation/retention.hpp"
#include "core/results/findings/rules.hpp"
#include "core/results/statistics/comparisons.hpp"
#include "core/results/tables/change_tables.hpp"
#include "core/results/wording/lists.hpp"
#include "core/results/wording/names.hpp"

#include <cmath>

// Findings on models that were trained elsewhere, and are only compared with their base.
namespace eigenscope::results {

namespace {

/// A layer with this CKA counts as much the same as before.
constexpr double alike_cka = 0.9;
/// The kept share, in per cent, below which it is worth winning some back.
constexpr double enough_kept = 90;

/// What mixing the model's weights with the base's would win back.
std::string mixing_advice(const Subject& subject, const TradeOff& trade) {
    if (subject.runs().front().run().has_other_architecture()) {
        return {};
    }
    const std::set<double> mixes = traced_mixes(subject.runs());
    for (const double mix : mixes | std::views::reverse) {
        if (const double kept = subject.cell(kept_share(subject.table, trade.sets, mix)).value;
            mix > 0 && kept >= enough_kept) {
            const Cell score = subject.cell(task_value_at_mix(spec::eval_split, mix));
            return fmt::format("A mix with {:.0f}% of the weights of {} keeps {:.0f}%{}.", 100 * mix, subject.series,
                               kept,
                               score.count > 0 ? fmt::format(", with {} {:.{}f}", metric_words(trade.metric.name),
                                                             score.value, score.decimals)
                                               : ", but what it keeps of the tuned task was not measured");
        }
    }
    return mixes.empty()
               ? "Tracing the path back to the base model's weights shows what a mix of the two would keep."
               : fmt::format("No traced mix of {} with the base model keeps {:g}%.", subject.series, enough_kept);
}

} // namespace

bool gets_overview(const RunTable& table, std::size_t condition, const TradeOff& trade) {
    return table.is_comparison() && (trade.methods.size() < 2 || trade.methods.size() < table.runs(condition).size());
}

Finding overview_of(const RunTable& table, std::size_t condition, const TradeOff& trade) {
    std::multimap<double, std::string, std::greater<>> by_kept;
    for (const std::string& series : table.series()) {
        if (const Cell kept = table.cell(condition, series, kept_share(table, trade.sets)); kept.count > 0) {
            by_kept.emplace(kept.value, series);
        }
    }
    std::vector<std::string> grounds;
    grounds.reserve(trade.methods.size() + 1);
    for (const Standing& scored : trade.methods) {
        grounds.push_back(fmt::format("{} {} on {} is {:.{}f}.",
                                      table.series().size() > 1 ? scored.series + "'s" : "Its",
                                      metric_words(trade.metric.name), table.study().conditions[condition].task,
                                      scored.score.value, scored.score.decimals));
    }
    std::string sentence =
        "What was lost cannot be shown, because the base model is near chance on every task that was scored.";
    if (by_kept.empty()) {
        grounds.emplace_back("To see what is lost, add a retention task that the base model can do.");
    } else {
        std::vector<std::string> others;
        for (const auto& [kept, series] : by_kept | std::views::drop(1)) {
            others.push_back(fmt::format("{:.0f}% for {}", kept, series));
        }
        sentence = fmt::format("{} {} {:.0f}% of the base model's {}{}{}.", by_kept.begin()->second,
                               by_kept.begin()->first > 100.5 ? "reaches" : "keeps", by_kept.begin()->first,
                               kept_words(trade.sets), others.empty() ? "" : ", against ", listed(others, "and"));
        if (by_kept.rbegin()->first < enough_kept) {
            grounds.push_back(mixing_advice({table, condition, by_kept.rbegin()->second}, trade));
        }
    }
    std::erase(grounds, "");
    Finding found = Subject{table, condition}.finding(
        Finding::Rank::advice, sentence + (grounds.empty() ? "" : " ") + join(grounds, " "), "findings");
    found.recommendation = {sentence, join(grounds, " ")};
    return found;
}

Table compared_models(const RunTable& table, std::size_t condition, const TradeOff& trade) {
    Table models{.name = "standings",
                 .title = "The models",
                 .caption =
                     "Neighbours kept is the share of each general text's ten nearest neighbours that stayed the same.",
                 .columns = {"Model"},
                 .rows = {{{.words = "Pre-trained"}}}};
    for (const std::string& series : table.series()) {
        models.rows.push_back(
            {{.words = series, .runs = table.cell(condition, series, {[](const Member&) { return 0.0; }}).runs}});
    }
    const auto add_column = [&](const std::string& title, const Statistic& before, const Statistic& after) {
        models.columns.push_back(title);
        models.rows.front().push_back({.value = before.read(table.runs(condition).front())});
        for (std::size_t row = 1; row < models.rows.size(); ++row) {
            const Cell cell = table.cell(condition, table.series()[row - 1], after);
            models.rows[row].push_back({.value = cell.value, .decimals = cell.decimals, .runs = cell.runs});
        }
    };
    const Statistic whole{[](const Member&) { return 100.0; }};
    if (!trade.methods.empty()) {
        add_column(trade.metric.label(), {pretrained_score}, score_on(spec::eval_split));
    }
    if (std::ranges::any_of(trade.sets, &RetentionSet::counts)) {
        add_column("Kept (%)", whole, kept_share(table, trade.sets));
    }
    for (const RetentionSet& set : trade.sets) {
        add_column(set.title(), set.score(Stage::pretrained), set.score(Stage::tuned));
    }
    add_column("Neighbours kept (%)", whole,
               evaluated({"retention", "", store::general_set, last_step, evaluation::neighbours_kept}));
    return models;
}

void add_change(const Subject& subject, std::vector<Finding>& findings) {
    const Member member = subject.runs().front();
    if (!member.run().is_compared()) {
        return;
    }
    // Below the top, [CLS] may be nearly one vector for all rows, so the layers are judged by [MEAN].
    Finding::Change change{.pooling = "mean", .cka = INFINITY};
    std::vector<int> alike;
    for (int layer = 0; layer <= member.run().configuration.model.layers; ++layer) {
        const double cka = cka_of(subject.table, member, spec::Pooling::mean, layer);
        if (cka < change.cka) {
            change.layer = layer;
            change.cka = cka;
        }
        alike.insert(alike.end(), cka >= alike_cka ? 1 : 0, layer);
        if (const double moved = weights_moved(layer).read(member); !std::isnan(moved)) {
            change.weight_change.push_back(moved / 100);
        }
    }
    if (std::isinf(change.cka)) {
        return;
    }
    std::string text =
        change.cka >= 0.995
            ? fmt::format(
                  "{} arranges the texts as the base model does: the CKA of [MEAN] is at least {:.3f} in every layer.",
                  subject.series, std::floor(1000 * change.cka + 1e-3) / 1000)
            : fmt::format("{} differs most from the base model in layer {}, where the CKA of [MEAN] is {:.2f}.",
                          subject.series, change.layer, change.cka);
    if (change.cka < alike_cka && !alike.empty()) {
        text += fmt::format(" It is at least {:g} in {}.", alike_cka, layers_words(alike));
    }
    if (const auto& moved = change.weight_change; !moved.empty()) {
        const auto [least, most] = std::ranges::minmax_element(moved);
        text += *most == 0
                    ? " Its weights are the base model's."
                    : fmt::format(" Its weights moved by {0:.{3}f}% to {1:.{3}f}% of their norm, most in layer {2}.",
                                  100 * *least, 100 * *most, most - moved.begin(),
                                  std::max(decimals_for(100 * *most) - 1, 0));
    }
    Finding& found = findings.emplace_back(subject.finding(Finding::Rank::change, text, "layers"));
    found.view.panel = {.quantity = "rankme", .run = member.run().id, .layer = change.layer, .pooling = change.pooling};
    found.change = std::move(change);
}

} // namespace eigenscope::results
