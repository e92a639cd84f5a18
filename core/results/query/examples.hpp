#pragma once

#include "core/results/figures/figure_spec.hpp"
#include "core/spec/splits.hpp"

namespace eigenscope::results {

/// What one run makes of a split's examples at one step. Each list has an entry for every example.
struct Verdicts {
    enum class Outcome { unknown, right, wrong };

    std::string run_label;
    /// Empty where the snapshot did not score the example.
    std::vector<std::string> predictions;
    std::vector<double> confidences;
    /// Unknown throughout where predictions are near or far, rather than right or wrong.
    std::vector<Outcome> outcomes;
    /// As the kind of task measures them; NaN where there is none.
    std::vector<double> errors;
};

/// The ticked runs of one method and setting.
struct SeedVerdicts {
    std::string label;
    std::vector<Verdicts> seeds;

    int count(std::size_t example, Verdicts::Outcome outcome) const;
    /// Over the seeds that scored it.
    double mean_error(std::size_t example) const;
};

/// A split's rows, and what runs make of them.
struct Examples {
    std::string split;
    std::shared_ptr<const std::vector<store::Row>> rows = std::make_shared<std::vector<store::Row>>();
    const analysis::TaskKind* kind = &analysis::find_task_kind({});
    /// Of the runs that the maps show.
    std::vector<Verdicts> verdicts;
    /// Of every ticked run that has scored them.
    std::vector<SeedVerdicts> methods;

    /// A row's class, or the labels of its set. None for a number.
    std::vector<std::string> named_labels(const store::Row& row) const;
    /// Over `methods`.
    int count(std::size_t example, Verdicts::Outcome outcome) const;
};

/// By example: in how many more seeds the first's error is the smaller, of as many seeds as both have.
std::vector<int> lead_in_seeds(const SeedVerdicts& first, const SeedVerdicts& second);

/// By label and then prediction: the examples, each as often as seeds gave it that prediction.
using Confusion = std::map<std::string, std::map<std::string, std::vector<std::int64_t>>>;
Confusion confusion_of(const std::vector<store::Row>& rows, const SeedVerdicts& method);

// All of these are for worker threads.

/// Of the maps that show this split, and of the ticked runs at that step.
Examples read_examples(const Source& source, const std::vector<PanelSpec>& maps, const spec::SplitName& split,
                       int step);

/// The examples listed, with their coordinates on each of the maps that has them.
std::string examples_csv(const Examples& examples, const std::vector<std::int64_t>& listed, const Figure& maps);

/// The examples nearest to one, among a place's rows. Empty if the place lacks it.
std::vector<std::int64_t> nearest_examples(const Source& source, const VectorAddress& address, std::int64_t example);

/// Both texts of a pair, on one line.
std::string example_text(const store::Row& row);

} // namespace eigenscope::results
