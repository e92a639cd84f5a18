#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace eigenscope::results {
namespace {

Series spectrum_series(Cohort cohort, const PanelSpec& spec) {
    if (spec.scaling != "raw" && spec.scaling != "per_row" && spec.scaling != "share") {
        throw InputError("{}", unknown_name_message("scaling", spec.scaling, {"raw", "per_row", "share"}));
    }
    for (Values& values : cohort.values) {
        const double total =
            std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), std::mem_fn(&Value::number));
        if (spec.eigenvalues != 0 && spec.eigenvalues < std::ssize(values)) {
            values.resize(std::max(spec.eigenvalues, 0));
        }
        for (Value& value : values) {
            value.x -= spec.bars ? 1 : 0;
            value.number /= spec.scaling == "share"     ? total
                            : spec.scaling == "per_row" ? static_cast<double>(value.n)
                                                        : 1;
        }
    }
    return mean_series(cohort);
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
                       spec.scaling == "share" ? " share" : "", vectors_name(spec.address({}, 0)));
}

} // namespace

Panel draw_spectrum(const Source& source, const PanelSpec& spec) {
    Panel panel{.kind = spec.bars ? PanelKind::bars : PanelKind::curves,
                .x = {.label = "Rank", .whole = true},
                .y = {.label = spectrum_label(spec)}};
    Query query = spec.query(spec.quantity == "batches" ? batches_spectrum
                             : spec.centred             ? centred_spectrum
                                                        : gram_spectrum);
    query.step = spec.step;
    const QueryResult answer = ask(source, spectrum_groups(source, spec), query);
    if (answer.cohorts.empty()) {
        panel.message = "The spectrum appears here once a ticked run has begun.";
        return panel;
    }
    panel.why_apart = answer.why_apart;
    const Cohort& witness =
        *std::ranges::min_element(answer.cohorts, {}, [](const Cohort& own) { return own.values.front().other_rows; });
    const std::size_t rows = witness.values.front().front().n;
    if (const Member member = source.member(witness.runs.front());
        spec.quantity != "batches" && member.run().total_steps > 0) {
        query.step = 0;
        query.own_rows = witness.values.front().other_rows > 0;
        panel.series.push_back(
            spectrum_series({pretrained_key(), {}, {values_of(*source.cache, member, query)}}, spec));
    }
    std::set<int> steps;
    for (const Cohort& cohort : answer.cohorts) {
        steps.insert(cohort.values.front().step);
        panel.series.push_back(spectrum_series(cohort, spec));
    }
    for (const Series& series : panel.series) {
        while (spec.bars && panel.x.categories.size() < series.x.size()) {
            panel.x.categories.push_back(std::to_string(panel.x.categories.size() + 1));
        }
    }
    panel.note = source.record(witness.runs.front()).is_lone_checkpoint()
                     ? fmt::format("n = {}", rows)
                     : fmt::format("{}, {}n = {}",
                                   steps.size() > 1 ? fmt::format("steps {}–{}", *steps.begin(), *steps.rbegin())
                                                    : fmt::format("step {}", *steps.begin()),
                                   spec.quantity == "batches" ? "rolling, " : "", rows);
    return panel;
}

} // namespace eigenscope::results
