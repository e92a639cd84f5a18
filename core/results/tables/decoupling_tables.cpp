// Retrained heads against whole debiased models: is the fault the classifier's or the representation's?

#include "core/analysis/stats/statistics.hpp"
#include "core/results/tables/table_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::results {
namespace {

/// The loss that an encoder was fine-tuned with, and the loss of the head retrained on it (empty if there is none).
struct Pairing {
    std::string encoder;
    std::string head;
    /// The suffix of the model's name, as in the decoupling paper's tables.
    std::string suffix;
};

const std::vector<Pairing> pairings = {{"none", "", ""},
                                       {"reweight", "", "-ReW"},
                                       {"poe", "", "-PoE"},
                                       {"none", "none", "-head"},
                                       {"none", "reweight", "-ReW-head"},
                                       {"none", "poe", "-PoE-head"},
                                       {"reweight", "reweight", "-ReW-head-self"},
                                       {"poe", "poe", "-PoE-head-self"}};

/// An accuracy in per cent, with the runs that it comes from.
struct Accuracy {
    double value = 0;
    std::vector<std::string> runs;
};

using BySeed = std::map<std::int64_t, Accuracy>;

/// The runs of one condition that differ only in debiasing, learning rate and seed.
struct Family {
    std::size_t condition;
    std::string name;
    RunList runs;

    BySeed accuracies(const Pairing& pairing, double rate, const spec::SplitName& split) const {
        BySeed by_seed;
        for (const auto& member : runs) {
            const auto& training = member.run().configuration.task.head_training;
            if (spec::choice_of(training, "debias") != pairing.encoder ||
                spec::number_of(training, "learning_rate") != rate) {
                continue;
            }
            const double accuracy =
                pairing.head.empty()
                    ? score_on(split, Included::all_runs, "accuracy").read(member)
                    : shown_value(member, {"retrained_heads", pairing.head, split, last_step, "accuracy"});
            if (!std::isnan(accuracy)) {
                by_seed[member.run().seed] = {accuracy, {member.run().id}};
            }
        }
        return by_seed;
    }
};

std::vector<Family> families_of(const RunTable& run_table) {
    std::vector<Family> families;
    for (const auto condition : run_table.conditions()) {
        for (const auto& series : run_table.series()) {
            for (const auto& member : run_table.runs(condition, series)) {
                if (variants_of(member, "retrained_heads").empty()) {
                    continue;
                }
                const auto& name =
                    run_table.study().families.contains(series) ? run_table.study().families.at(series) : series;
                auto family = std::ranges::find_if(
                    families, [&](const Family& known) { return known.condition == condition && known.name == name; });
                (family == families.end() ? families.emplace_back(condition, name) : *family).runs.push_back(member);
            }
        }
    }
    return families;
}

std::set<double> rates_of(const std::vector<Family>& families) {
    std::set<double> rates;
    for (const auto& family : families) {
        for (const auto& member : family.runs) {
            rates.insert(spec::number_of(member.run().configuration.task.head_training, "learning_rate"));
        }
    }
    return rates;
}

Cell cell_of(const BySeed& by_seed) {
    std::vector<double> values;
    std::vector<std::string> runs;
    for (const auto& [seed, accuracy] : by_seed) {
        values.push_back(accuracy.value);
        std::ranges::copy(accuracy.runs, std::back_inserter(runs));
    }
    return summary_cell(values, runs, 2);
}

/// The paired differences in accuracy, for the seeds that both sides have.
BySeed differences(const BySeed& minuends, const BySeed& subtrahends) {
    BySeed paired;
    for (const auto& [seed, minuend] : minuends) {
        if (const auto subtrahend = subtrahends.find(seed); subtrahend != subtrahends.end()) {
            paired[seed] = {minuend.value - subtrahend->second.value,
                            {minuend.runs.front(), subtrahend->second.runs.front()}};
        }
    }
    return paired;
}

void add_pairings(const RunTable& run_table, const Family& family, const spec::SplitName& split,
                  const std::set<double>& rates, PlottedTable& plotted) {
    Panel panel{.note = fmt::format("{} on {}, {}", family.name, split, run_table.phrase(family.condition, true)),
                .x = {.label = "Learning rate (×10⁻⁵)"},
                .y = {.label = "Accuracy (%)"}};
    for (const auto& pairing : pairings) {
        Series line{.key = {family.name + pairing.suffix}};
        auto row = row_of(run_table.labels(family.condition, true), {{.words = split}, {.words = line.key.label}});
        for (const double rate : rates) {
            if (const auto& cell = row.emplace_back(cell_of(family.accuracies(pairing, rate, split))); cell.count > 0) {
                add_point(line, rate * 1e5, cell);
            }
        }
        if (!line.x.empty()) {
            plotted.table.rows.push_back(std::move(row));
        }
        if (line.x.size() > 1) {
            panel.series.push_back(std::move(line));
        }
    }
    if (!panel.series.empty()) {
        plotted.figures.push_back(
            {fmt::format("{}-{}", plotted.table.name, plotted.figures.size() + 1), std::move(panel)});
    }
}

void add_shares(const RunTable& run_table, const Family& family, const spec::SplitName& split,
                const std::set<double>& rates, Table& table) {
    for (const auto& [loss, title] : {std::pair("reweight", "ReW"), {"poe", "PoE"}}) {
        for (const double rate : rates) {
            const auto plain = family.accuracies({"none", ""}, rate, split);
            const auto head = family.accuracies({"none", loss}, rate, split);
            const auto whole = family.accuracies({loss, ""}, rate, split);
            if (!head.empty()) {
                table.rows.push_back(
                    row_of(run_table.labels(family.condition, true), {{.words = family.name},
                                                                      {.words = split},
                                                                      {.words = title},
                                                                      {.words = fmt::to_string(rate)},
                                                                      cell_of(differences(whole, plain)),
                                                                      cell_of(differences(head, plain)),
                                                                      cell_of(differences(whole, head))}));
            }
        }
    }
}

Table shares_table(const RunTable& run_table, Table heading) {
    heading.caption = fmt::format("Points of accuracy that debiasing gains, paired by seed: {}. The classifier's share "
                                  "is the accuracy of a debiased head on the plain encoder minus that of the plain "
                                  "model. The representation's share is the accuracy of the whole debiased model minus "
                                  "that of this head. Either can be negative.",
                                  cell_legend);
    auto shares = run_table.table(std::move(heading), true, {"Method", "Split", "Debiasing", "Learning rate"},
                                  {"Gap", "Classifier", "Representation"});
    const auto families = families_of(run_table);
    const auto rates = rates_of(families);
    for (const auto& family : families) {
        for (const auto& split : run_table.splits(family.condition)) {
            add_shares(run_table, family, split, rates, shares);
        }
    }
    return shares;
}

PlottedTable heads_by_rate(const RunTable& run_table, Table heading) {
    const auto families = families_of(run_table);
    const auto rates = rates_of(families);
    std::vector<std::string> rate_names;
    std::ranges::transform(rates, std::back_inserter(rate_names),
                           [](double rate) { return fmt::format("Rate {}", rate); });
    heading.caption =
        fmt::format("Accuracy in per cent: {}. The suffix -head marks a new head trained on the frozen "
                    "plain encoder, and -head-self a new head trained on the frozen debiased encoder with "
                    "that encoder's loss.",
                    cell_legend);
    PlottedTable plotted{run_table.table(std::move(heading), true, {"Split", "Model"}, rate_names)};
    for (const auto& family : families) {
        for (const auto& split : run_table.splits(family.condition)) {
            add_pairings(run_table, family, split, rates, plotted);
        }
    }
    return plotted;
}

} // namespace

TableGroup declare_decoupling_tables() {
    return {.tables = {{"shares", "The classifier's and the representation's share", shares_table},
                       {"decoupling", "Whole models and retrained heads", table_from(heads_by_rate)}},
            .figures = {{"decoupling", figures_from(heads_by_rate)}},
            .topic = Topic::robustness};
}

} // namespace eigenscope::results
