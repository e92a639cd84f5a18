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
    std::vector<Outcome> outcomes;
};

/// A split's rows, and the verdicts of the runs that some maps show.
struct Examples {
    std::string split;
    std::shared_ptr<const std::vector<store::Row>> rows = std::make_shared<std::vector<store::Row>>();
    std::vector<Verdicts> verdicts;
};

// All of these are for worker threads.

/// Of the maps that show this split.
Examples read_examples(const Source& source, const std::vector<PanelSpec>& maps, const spec::SplitName& split);

/// The examples listed, with their coordinates on each of the maps that has them.
std::string examples_csv(const Examples& examples, const std::vector<std::int64_t>& listed, const Figure& maps);

/// The examples nearest to one, among a place's rows. Empty if the place lacks it.
std::vector<std::int64_t> nearest_examples(const Source& source, const Place& place, std::int64_t example);

/// Both texts of a pair, on one line.
std::string example_text(const store::Row& row);

} // namespace eigenscope::results
