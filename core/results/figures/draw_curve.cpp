#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/query/retention_query.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace eigenscope::results {
namespace {

bool has_values(const Cohort& cohort, const Quantity& quantity) {
    // A method without a penalty records zeros, which would only flatten the others' curves.
    return std::ranges::any_of(cohort.values | std::views::join, [&](const Value& value) {
        return std::isfinite(value.number) && (value.number != 0 || quantity.name != "penalty");
    });
}

std::string retention_set_of(const PanelSpec& spec) {
    return spec.task.empty() ? store::general_set : spec.task;
}

/// Returns nothing for a curve of retention on a set that none of the runs has.
std::optional<Query> curve_query(const Source& source, const std::vector<Group>& groups, const PanelSpec& spec,
                                 const Quantity& quantity) {
    if (quantity.origin == Quantity::Origin::retention) {
        const auto sets = retention_sets(source, groups);
        const auto key = std::ranges::find(sets, retention_set_of(spec), &store::ValueKey::set);
        return key == sets.end() ? std::nullopt : std::optional(retention_query(*key, quantity.name));
    }
    Query query = spec.query(quantity.name);
    query.as_scheduled = true;
    return query;
}

void describe_retention(Panel& panel, const Query& query, const Quantity& quantity, const Cohort& cohort) {
    const std::string set = query.split == store::general_set ? "the general set" : query.split;
    const bool is_score = quantity.name == retention_score;
    panel.y.label = fmt::format("{} on {} (%)", is_score ? metric_title(query.quantity) : quantity.title, set);
    panel.note = is_score ? fmt::format("n = {}", cohort.values.front().front().n) : "";
}

/// Sets the y label and the note on the sample size, preferably from a run that was measured on the study's rows.
void describe_curve(Panel& panel, const Source& source, const PanelSpec& spec, const Quantity& quantity,
                    const std::vector<Cohort>& cohorts) {
    const Cohort& cohort =
        *std::ranges::min_element(cohorts, {}, [](const Cohort& own) { return own.values.front().other_rows; });
    const Member member = source.member(cohort.runs.front());
    const Values& values = cohort.values.front();
    const VectorAddress address = spec.address({}, 0);
    if (quantity.is_score()) {
        const std::size_t all = member.run().configuration.task.splits.at(address.split).rows.count;
        const std::size_t fewest = std::ranges::min(values, {}, &Value::n).n;
        panel.y.label = fmt::format("{} on {}{}", quantity.title, address.split, quantity.unit.empty() ? "" : " (%)");
        panel.note =
            fewest < all ? fmt::format("n = {}; {} at intermediate steps", all, fewest) : fmt::format("n = {}", all);
    } else if (quantity.origin == Quantity::Origin::probe_rows) {
        panel.y.label = fmt::format("{} of {}", quantity.label(), vectors_name(address));
        panel.note = rows_note(values.front().n, member.run().configuration.model.hidden_size);
    } else if (quantity.origin == Quantity::Origin::pairs) {
        panel.note = fmt::format("n = {}", values.front().n);
    } else if (quantity.origin == Quantity::Origin::training_batches) {
        panel.note = fmt::format("rolling, n = {}", values.back().n);
    } else if (quantity.origin == Quantity::Origin::update && spec.smoothing > 0) {
        panel.note = fmt::format("smoothed {:.2g}", spec.smoothing);
    }
}

Series line_of(Cohort cohort, const Quantity& quantity, double smoothing) {
    for (Value& value : cohort.values | std::views::join) {
        value.number = quantity.shown(value.number);
    }
    Series series = mean_series(cohort);
    if (quantity.origin == Quantity::Origin::update && smoothing > 0) {
        std::ranges::for_each(cohort.values, [&](Values& values) { smooth(values, smoothing); });
        std::vector<double> raw = std::move(series.y);
        series = mean_series(cohort);
        series.raw = std::move(raw);
    }
    return series;
}

/// Adds horizontal lines for the pre-trained model, if it has a value, and for a model that ignores the text.
void add_reference_lines(Panel& panel, const Member& member, const Quantity& quantity, const spec::SplitName& split) {
    const std::vector<double> ends{
        0, static_cast<double>(std::max(member.run().total_steps, member.run().last_trained_step))};
    const auto add = [&](const Key& key, double level) {
        if (std::isfinite(level) && ends[1] > 0) {
            panel.series.push_back({.key = key, .x = ends, .y = {level, level}, .is_level = true});
        }
    };
    const Series& first = panel.series.front();
    if ((!quantity.read || quantity.origin == Quantity::Origin::pairs) && first.x.front() == 0) {
        add(pretrained_key(), first.y.front());
    }
    const auto& majority = member.run().majority_scores;
    if (majority.contains(split) && !member.run().configuration.task.embedding) {
        auto name = member.kind().trivial_name;
        name.front() = static_cast<char>(std::toupper(name.front()));
        add({name, Key::neutral, 1}, quantity.shown(analysis::score_in(majority.at(split), quantity.name)));
    }
}

bool applies(const Quantity& quantity, const analysis::TaskKind& kind) {
    const bool embeds = kind.has(spec::Capability::scored_from_vectors);
    if (quantity.origin == Quantity::Origin::pairs || quantity.name == evaluation_loss) {
        return embeds == (quantity.origin == Quantity::Origin::pairs);
    }
    if (quantity.origin == Quantity::Origin::probe_rows) {
        return kind.has(spec::Capability::class_labels) ||
               analysis::find_measure(quantity.name).basis != analysis::Basis::classes;
    }
    return !quantity.is_score() || std::ranges::count(kind.metrics, quantity.name, &analysis::QuantityInfo::name) > 0;
}

std::string empty_curve_message(const Quantity& quantity, bool trained, bool is_measured) {
    if (!is_measured) {
        return quantity.title + " was not measured for these runs.";
    }
    if (!trained) {
        return quantity.title + " appears here once a ticked run trains.";
    }
    if (quantity.name == "penalty" || quantity.name == "gradient_ratio") {
        return "No run so far has a penalty.";
    }
    if (quantity.name == "memorisation") {
        return "Memorisation needs a task with label noise.";
    }
    return quantity.origin == Quantity::Origin::probe_rows
               ? quantity.title + " does not apply to these rows, or their vectors were not stored."
               : quantity.title + " has not been recorded yet.";
}

} // namespace

void smooth(std::vector<Value>& values, double weight) {
    double sum = 0;
    double total_weight = 0;
    for (Value& value : values) {
        if (std::isfinite(value.number)) {
            sum = weight * sum + value.number;
            total_weight = weight * total_weight + 1;
            value.number = sum / total_weight;
        }
    }
}

Panel draw_curve(const Source& source, const PanelSpec& spec, const Progress& progress) {
    const std::vector<Group> groups = groups_of(*source.contents, source.selection);
    const bool stands_for_metric = spec.quantity == task_score && !groups.empty() && !groups.front().runs.empty();
    const Quantity& quantity = find_quantity(
        stands_for_metric ? source.member(groups.front().runs.front()).metric(spec.query({}).split) : spec.quantity);
    if (spec.smoothing < 0 || spec.smoothing >= 1) {
        throw InputError("smoothing must be from 0 to below 1, not {}", spec.smoothing);
    }
    Panel panel{.x = {.label = "Step", .whole = true, .minimum = 0}, .y = {.label = quantity.label()}};
    bool trained = false;
    for (const Group& group : groups) {
        for (const std::string& id : group.runs) {
            const store::RunRecord& run = source.record(id);
            if (const int step = std::max(run.non_finite_step, run.best_step); step > 0) {
                panel.stops.push_back({group.key, static_cast<double>(step),
                                       run_label(*source.contents, source.selection, id), run.non_finite_step == 0});
            }
            trained = trained || !source.contents->run(id).snapshots.empty();
        }
    }
    const auto query = curve_query(source, groups, spec, quantity);
    QueryResult answer = query ? ask(source, groups, *query, progress) : QueryResult();
    std::erase_if(answer.cohorts, [&](const Cohort& cohort) { return !has_values(cohort, quantity); });
    if (!answer.cohorts.empty()) {
        if (quantity.origin == Quantity::Origin::retention) {
            describe_retention(panel, *query, quantity, answer.cohorts.front());
        } else {
            describe_curve(panel, source, spec, quantity, answer.cohorts);
        }
        panel.why_apart = answer.why_apart;
    }
    for (const Cohort& cohort : answer.cohorts) {
        panel.series.push_back(line_of(cohort, quantity, spec.smoothing));
    }
    if (!panel.series.empty()) {
        add_reference_lines(panel, source.member(answer.cohorts.front().runs.front()), quantity, spec.query({}).split);
    } else {
        std::erase_if(panel.stops, [](const Stop& stop) { return stop.is_best; });
        panel.message = trained && !applies(quantity, source.member(groups.front().runs.front()).kind())
                            ? fmt::format("{} does not apply to a {} task.", quantity.title,
                                          source.member(groups.front().runs.front()).kind().name)
                            : empty_curve_message(quantity, trained, query || groups.empty());
        if (!panel.stops.empty() && quantity.name != "penalty") {
            panel.message = fmt::format("{} stopped at step {}: its loss or gradient was not finite.",
                                        panel.stops[0].run, panel.stops[0].x);
        }
    }
    return panel;
}

} // namespace eigenscope::results
