// Retrained heads against whole debiased models: is the fault the classifier's or the representation's?

#include "core/analysis/statistics.hpp"
#include "core/study/results/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace eigenscope::study {
namespace {

/// The loss that an encoder was fine-tuned with, and that of the head retrained on it, if one was.
struct Recipe {
    std::string encoder;
    std::string head;
    /// As in the decoupling paper's tables.
    std::string suffix;
};

const std::vector<Recipe> recipes = {{"none", "", ""},
                                     {"reweight", "", "-ReW"},
                                     {"poe", "", "-PoE"},
                                     {"none", "none", "-head"},
                                     {"none", "reweight", "-ReW-head"},
                                     {"none", "poe", "-PoE-head"},
                                     {"reweight", "reweight", "-ReW-head-self"},
                                     {"poe", "poe", "-PoE-head-self"}};

/// An accuracy in per cent, with the runs that it comes from.
struct Sample {
    double value = 0;
    std::vector<std::string> runs;
};

using BySeed = std::map<std::int64_t, Sample>;

/// The runs of one condition that differ only in debiasing, learning rate and seed.
struct Family {
    std::size_t condition;
    std::string name;
    RunList runs;

    BySeed accuracies(const Sheet& sheet, const Recipe& recipe, double rate, const std::string& split) const {
        BySeed samples;
        for (const auto* run : runs) {
            const auto& training = run->configuration.task.head_training;
            const auto head = run->retrained_heads.find(recipe.head);
            if (spec::choice_of(training, "debias") != recipe.encoder ||
                spec::number_of(training, "learning_rate") != rate ||
                !has_split(*run, sheet.study().conditions[condition], split) ||
                (!recipe.head.empty() && head == run->retrained_heads.end())) {
                continue;
            }
            if (const auto& scores = recipe.head.empty() ? run->scores : head->second; scores.contains(split)) {
                samples[run->seed] = {100 * scores.at(split).at("accuracy"), {run->id}};
            }
        }
        return samples;
    }
};

std::vector<Family> families_of(const Sheet& sheet) {
    std::vector<Family> families;
    for (const auto condition : sheet.conditions()) {
        for (const auto& series : sheet.series()) {
            for (const auto* run : sheet.runs(condition, series)) {
                if (run->retrained_heads.empty()) {
                    continue;
                }
                const auto& name = sheet.study().families.contains(series) ? sheet.study().families.at(series) : series;
                auto family = std::ranges::find_if(
                    families, [&](const Family& known) { return known.condition == condition && known.name == name; });
                (family == families.end() ? families.emplace_back(condition, name) : *family).runs.push_back(run);
            }
        }
    }
    return families;
}

std::set<double> rates_of(const std::vector<Family>& families) {
    std::set<double> rates;
    for (const auto& family : families) {
        for (const auto* run : family.runs) {
            rates.insert(spec::number_of(run->configuration.task.head_training, "learning_rate"));
        }
    }
    return rates;
}

Cell cell_of(const BySeed& samples) {
    std::vector<double> values;
    std::vector<std::string> runs;
    for (const auto& [seed, sample] : samples) {
        values.push_back(sample.value);
        std::ranges::copy(sample.runs, std::back_inserter(runs));
    }
    return summary_cell(values, runs, 2);
}

/// Over the seeds that both have.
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

void add_recipes(const Sheet& sheet, const Family& family, const std::string& split, const std::set<double>& rates,
                 Table& table, std::vector<Plot>& plots) {
    Plot plot{.name = fmt::format("decoupling-{}", plots.size() + 1),
              .title = fmt::format("{} on {}, {}", family.name, split, sheet.phrase(family.condition, true)),
              .x_label = "Learning rate (×10⁻⁵)",
              .y_label = "Accuracy (%)"};
    for (const auto& recipe : recipes) {
        PlotSeries line{.label = family.name + recipe.suffix};
        auto row = row_of(sheet.labels(family.condition, true), {{.words = split}, {.words = line.label}});
        for (const double rate : rates) {
            if (const auto& cell = row.emplace_back(cell_of(family.accuracies(sheet, recipe, rate, split)));
                cell.count > 0) {
                line.x.push_back(rate * 1e5);
                line.y.push_back(cell.value);
                line.spread.push_back(cell.deviation);
            }
        }
        if (!line.x.empty()) {
            table.rows.push_back(std::move(row));
        }
        if (line.x.size() > 1) {
            plot.series.push_back(std::move(line));
        }
    }
    if (!plot.series.empty()) {
        plots.push_back(std::move(plot));
    }
}

void add_shares(const Sheet& sheet, const Family& family, const std::string& split, const std::set<double>& rates,
                Table& table) {
    for (const auto& [loss, title] : {std::pair("reweight", "ReW"), {"poe", "PoE"}}) {
        for (const double rate : rates) {
            const auto plain = family.accuracies(sheet, {"none", ""}, rate, split);
            const auto head = family.accuracies(sheet, {"none", loss}, rate, split);
            const auto whole = family.accuracies(sheet, {loss, ""}, rate, split);
            if (!head.empty()) {
                table.rows.push_back(row_of(sheet.labels(family.condition, true), {{.words = family.name},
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

} // namespace

void add_decoupling_tables(const Sheet& sheet, Results& results) {
    const auto families = families_of(sheet);
    const auto rates = rates_of(families);
    std::vector<std::string> rate_names;
    std::ranges::transform(rates, std::back_inserter(rate_names),
                           [](double rate) { return fmt::format("Rate {}", rate); });

    auto shares = sheet.table(
        {.name = "shares",
         .title = "The classifier's and the representation's share",
         .caption = fmt::format("Points of accuracy that debiasing gains, paired by seed: {}. The classifier's "
                                "share is a debiased head on the plain encoder less the plain model; the "
                                "representation's is the whole debiased model less that head. Either can be negative.",
                                cell_legend)},
        true, {"Method", "Split", "Debiasing", "Learning rate"}, {"Gap", "Classifier", "Representation"});
    auto table = sheet.table(
        {.name = "decoupling",
         .title = "Whole models and retrained heads",
         .caption = fmt::format("Accuracy in per cent: {}. -head is a fresh head on the frozen plain encoder, and "
                                "-head-self one on the frozen debiased encoder, with the same loss.",
                                cell_legend)},
        true, {"Split", "Model"}, rate_names);
    std::vector<Plot> plots;
    for (const auto& family : families) {
        for (const auto& split : sheet.splits(family.condition)) {
            add_recipes(sheet, family, split, rates, table, plots);
            add_shares(sheet, family, split, rates, shares);
        }
    }
    results.tables.push_back(std::move(shares));
    results.tables.push_back(std::move(table));
    std::ranges::move(plots, std::back_inserter(results.plots));
}

} // namespace eigenscope::study
