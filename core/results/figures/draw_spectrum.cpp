#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/seeds.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace eigenscope::results {
namespace {

/// In greyscale, the usual disc would be taken for the first method's.
constexpr int cross_marker = 5;

struct Eigenvalues {
    /// Negative where the run has none.
    int step = -1;
    std::size_t rows = 0;
    std::vector<double> values;
};

Eigenvalues eigenvalues_at(const Source& source, const PanelSpec& spec, const std::string& id, int step) {
    Eigenvalues found;
    if (spec.quantity == "batches") {
        const auto history = source.cache->history(id);
        for (const store::WindowEvent& event : history->windows) {
            if (step == last_step || event.step <= step) {
                found = {event.step, event.cls.n, event.cls.eigenvalues};
            }
        }
    } else if (const int snapshot = source.contents->run(id).snapshot_at(step); snapshot >= 0) {
        const analysis::Spectrum spectrum = source.cache->spectrum(spec.place(id, snapshot), source.record(id));
        if (!spectrum.gram.empty()) {
            found = {snapshot, spectrum.rows, spec.centred ? spectrum.centred : spectrum.gram};
        }
    }
    return found;
}

Trace spectrum_trace(const Eigenvalues& spectrum, const PanelSpec& spec) {
    double divisor = 1;
    if (spec.scaling == "share") {
        divisor = std::reduce(spectrum.values.begin(), spectrum.values.end());
    } else if (spec.scaling == "per_row") {
        divisor = spectrum.rows;
    } else if (spec.scaling != "raw") {
        throw InputError("{}", unknown_name_message("scaling", spec.scaling, {"raw", "per_row", "share"}));
    }
    Trace trace;
    for (int rank = 1; rank <= std::ssize(spectrum.values) && (spec.eigenvalues == 0 || rank <= spec.eigenvalues);
         ++rank) {
        trace[spec.bars ? rank - 1 : rank] = spectrum.values[rank - 1] / divisor;
    }
    return trace;
}

std::vector<Group> spectrum_groups(const Source& source, const PanelSpec& spec) {
    std::vector<Group> groups = groups_of(*source.contents, source.selection);
    if (spec.run.empty()) {
        return groups;
    }
    Group single{{run_label(*source.contents, source.selection, spec.run)}, {spec.run}};
    for (const Group& group : groups) {
        if (std::ranges::count(group.runs, spec.run) > 0) {
            single.key.colour = group.key.colour;
        }
    }
    return {single};
}

std::string spectrum_label(const PanelSpec& spec) {
    if (spec.quantity == "batches") {
        return "Eigenvalue of batches";
    }
    const char* scaling = spec.scaling == "per_row" ? " / n" : "";
    return fmt::format("{}{}{} of {}", spec.centred ? "Centred eigenvalue" : "Eigenvalue", scaling,
                       spec.scaling == "share" ? " share" : "", vectors_name(spec.place({}, 0)));
}

} // namespace

Panel draw_spectrum(const Source& source, const PanelSpec& spec) {
    Panel panel{.kind = spec.bars ? PanelKind::bars : PanelKind::curves,
                .x = {.label = "Rank", .whole = true},
                .y = {.label = spectrum_label(spec)}};
    std::set<int> steps;
    std::string witness;
    std::size_t rows = 0;
    for (const Group& group : spectrum_groups(source, spec)) {
        // Seeds that have not come as far stay out, so that a mean is of one step.
        int latest = -1;
        std::vector<Trace> traces;
        for (const std::string& id : group.runs) {
            const Eigenvalues own = eigenvalues_at(source, spec, id, spec.step);
            if (own.step > latest) {
                traces.clear();
                latest = own.step;
                witness = id;
                rows = own.rows;
            }
            if (own.step >= 0 && own.step == latest) {
                traces.push_back(spectrum_trace(own, spec));
            }
        }
        if (latest >= 0) {
            steps.insert(latest);
            panel.series.push_back(mean_series(group.key, traces));
        }
    }
    if (steps.empty()) {
        panel.message = "The spectrum appears here once a ticked run has begun.";
        return panel;
    }
    const store::RunRecord& run = source.record(witness);
    if (spec.quantity != "batches" && run.total_steps > 0) {
        const Trace before = spectrum_trace(eigenvalues_at(source, spec, witness, 0), spec);
        panel.series.insert(
            panel.series.begin(),
            mean_series({.label = "Pre-trained", .colour = Key::neutral, .marker = cross_marker}, {before}));
    }
    for (const Series& series : panel.series) {
        while (spec.bars && panel.x.categories.size() < series.x.size()) {
            panel.x.categories.push_back(std::to_string(panel.x.categories.size() + 1));
        }
    }
    panel.note = fmt::format("{}, {}n = {}",
                             steps.size() > 1 ? fmt::format("steps {}–{}", *steps.begin(), *steps.rbegin())
                                              : fmt::format("step {}", *steps.begin()),
                             spec.quantity == "batches" ? "rolling, " : "", rows);
    return panel;
}

} // namespace eigenscope::results
