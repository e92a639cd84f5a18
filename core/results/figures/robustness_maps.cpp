#include "core/results/figures/robustness_maps.hpp"

#include "core/analysis/projection/map_quality.hpp"
#include "core/base/strings.hpp"
#include "core/results/figures/clusters.hpp"
#include "core/results/figures/label_colour.hpp"
#include "core/results/query/query.hpp"
#include "core/results/wording/names.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::results {
namespace {

int position_adding(std::vector<Key>& items, const Key& item) {
    if (std::ranges::count(items, item) == 0) {
        items.push_back(item);
    }
    return static_cast<int>(std::ranges::find(items, item) - items.begin());
}

/// The split and the head's accuracy on it from that pooling, such as "hans 54.8%".
std::string accuracy_words(const Member& member, const spec::SplitName& split, const std::string& pooling) {
    const double accuracy = pooling == spec::pooling_name(spec::Pooling::mean)
                                ? shown_value(member, {"from_mean", "", split, last_step, "accuracy"})
                                : 100 * member.run().score(split, "accuracy");
    return std::isnan(accuracy) ? split : fmt::format("{} {:.1f}%", split, accuracy);
}

/// Pairs of a run's id and its label.
using LabelledRuns = std::vector<std::pair<std::string, std::string>>;

/// The first finished run of each group but the bias-only one, which is not scored on challenge sets.
LabelledRuns first_finished_runs(const Contents& contents, const RunSelection& selection) {
    LabelledRuns leaders;
    for (const Group& group : groups_of(contents, selection)) {
        const auto finished = std::ranges::find_if(group.runs, [&](const std::string& id) {
            const StoredRun& run = contents.run(id);
            return run.record->status == store::Status::finished && !run.snapshots.empty() &&
                   !run.record->configuration.task.predicts;
        });
        if (finished != group.runs.end()) {
            leaders.emplace_back(*finished, run_label(contents, selection, *finished));
        }
    }
    return leaders;
}

/// The first finished runs of each of the study's models on the selected rows. The models alternate in the list, so
/// that truncating it keeps runs of every model.
LabelledRuns first_runs_of_all_models(const Contents& contents, const RunSelection& selection) {
    if (contents.find_study(selection.study) == nullptr) {
        return {};
    }
    const auto [study, shown] = locate(contents, selection);
    const auto models = short_model_names(study);
    std::multimap<std::size_t, LabelledRuns::value_type> by_turn;
    for (const store::Condition& condition : study.conditions) {
        store::Condition on_shown_rows = study.conditions[shown];
        on_shown_rows.model = condition.model;
        if (condition_key(condition) != condition_key(on_shown_rows)) {
            continue;
        }
        const auto model = models.size() > 1 ? models.at(condition.model) + ", " : "";
        for (std::size_t turn = 0; const auto& [id, label] : first_finished_runs(
                                       contents, {selection.study, condition_key(condition), selection.shown})) {
            by_turn.emplace(turn++, std::pair(id, model + label));
        }
    }
    LabelledRuns leaders;
    std::ranges::copy(by_turn | std::views::values, std::back_inserter(leaders));
    return leaders;
}

} // namespace

Panel draw_joint_map(const Source& source, const PanelSpec& spec, const Progress& progress) {
    const StoredRun& run = source.contents->run(spec.run);
    const VectorAddress whole = spec.address(spec.run, run.snapshot_at(spec.step));
    Panel panel{.kind = PanelKind::scatter,
                .title =
                    fmt::format("{} {}", run_label(*source.contents, source.selection, spec.run), vectors_name(whole))};
    if (whole.step < 0) {
        panel.message = "The map appears here once this run has begun.";
        return panel;
    }
    Matrix vectors;
    std::vector<store::Row> rows;
    const auto splits = split(whole.split, split_joiner);
    for (int shape = 0; shape < std::ssize(splits); ++shape) {
        VectorAddress address = whole;
        address.split = splits[shape];
        address = on_study_rows(*source.cache, source.member(spec.run), address);
        const auto sample = source.cache->sample(address);
        if (sample->vectors.empty()) {
            return {.title = panel.title,
                    .message = fmt::format("This snapshot holds no vectors of {}.", address.split)};
        }
        vectors.rows += sample->vectors.rows;
        vectors.columns = sample->vectors.columns;
        vectors.values.insert(vectors.values.end(), sample->vectors.values.begin(), sample->vectors.values.end());
        const auto key_of = [&](const std::string& label) {
            const Key key{.label = fmt::format("{} ({})", label, address.split),
                          .colour = label_colour(*run.record, label, Key::neutral),
                          .marker = shape,
                          .of_rows = true};
            return position_adding(panel.scatter.keys, key);
        };
        // The legend lists the labels in their own order.
        std::ranges::for_each(sample->label_names, key_of);
        const auto own_rows = source.cache->rows(source.member(address.run).rows(address.split));
        for (std::size_t point = 0; point < sample->vectors.rows; ++point) {
            const int label = sample->labels.at(point);
            panel.scatter.groups.push_back(key_of(label < 0 ? "no label" : sample->label_names.at(label)));
            panel.scatter.examples.push_back(std::ssize(rows));
            rows.push_back(own_rows->at(sample->examples.at(point)));
        }
    }
    const analysis::Projection& projection = analysis::find_projection(spec.quantity);
    const std::string settings = "joint/" + spec.projection_key();
    const auto compute = [&] {
        FinishedMap map =
            finished_map(projection.project({vectors, projection.resolved(spec.projection_settings), {}, progress}));
        map.note += fmt::format(", trust {:.2f}",
                                analysis::trustworthiness({vectors, spec.distance()}, map.points, progress).value);
        return map;
    };
    const auto map = source.cache->map(
        whole, settings, [&] { return source.cache->map_files().get({vectors, {}, settings}, progress, compute); });
    panel.scatter.points = map->points;
    label_axes(panel, projection, *map);
    panel.scatter.split = whole.split;
    panel.scatter.rows = std::make_shared<const std::vector<store::Row>>(std::move(rows));
    panel.note = fmt::format("step {}, n = {}{}", whole.step, vectors.rows, map->note);
    return panel;
}

Panel draw_cluster_map(const Source& source, PanelSpec spec, const Progress& progress, const Preview& preview) {
    spec.colour_by = "label";
    const VectorAddress address = spec.address(source);
    if (address.step < 0 || source.cache->sample(address)->vectors.empty()) {
        return draw_map(source, spec, progress, {});
    }
    const auto clustering = direct_probe_at(source, address, progress);
    const auto sample = source.cache->sample(address);
    const auto recoloured = [&](Panel panel) {
        colour_by_cluster(panel.scatter, *clustering, *sample);
        return panel;
    };
    const auto show_early = [&](Panel early) { preview(recoloured(std::move(early))); };
    return recoloured(draw_map(source, spec, progress, preview ? Preview(show_early) : nullptr));
}

FigureSpec challenge_layout(const Contents& contents, const RunSelection& selection, const ChallengeOptions& options) {
    auto runs = first_runs_of_all_models(contents, selection);
    runs.resize(std::min(runs.size(), options.most_runs));
    FigureSpec spec{.name = options.joint ? "joint-maps" : "challenge-maps", .selection = selection};
    if (runs.empty()) {
        return spec;
    }
    const auto splits = compared_splits(contents.run(runs.front().first).record->configuration.task.splits);
    const auto add_row = [&](const std::vector<std::string>& shown) {
        for (const auto& [id, label] : runs) {
            std::vector<std::string> accuracies(shown.size());
            std::ranges::transform(shown, accuracies.begin(), [&](const auto& name) {
                return accuracy_words(member_in(contents, selection, id), name, options.pooling);
            });
            spec.panels.push_back({.kind = "map",
                                   .quantity = analysis::default_projection().name,
                                   .run = id,
                                   .step = contents.run(id).snapshot_at(last_step),
                                   .split = join(shown, std::string(1, split_joiner)),
                                   .pooling = options.pooling,
                                   .all_rows = options.all_rows,
                                   .title = fmt::format("{}: {}", label, join(accuracies))});
        }
    };
    if (options.joint) {
        add_row(splits);
    } else {
        std::ranges::for_each(splits, [&](const std::string& name) { add_row({name}); });
    }
    const auto wide = options.joint && runs.size() > 3 ? (runs.size() + 1) / 2 : runs.size();
    spec.columns = static_cast<int>(runs.size() == 1 ? spec.panels.size() : wide);
    return spec;
}

std::vector<FigureSpec> challenge_figures(const Contents& contents, const RunSelection& selection) {
    const auto runs = first_finished_runs(contents, selection);
    if (runs.empty() ||
        compared_splits(contents.run(runs.front().first).record->configuration.task.splits).size() < 2) {
        return {};
    }
    return {challenge_layout(contents, selection, {}), challenge_layout(contents, selection, {.joint = true})};
}

} // namespace eigenscope::results
