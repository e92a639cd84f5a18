#include "core/analysis/neighbours.hpp"
#include "core/analysis/projection/map_quality.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/base/strings.hpp"
#include "core/results/figures/colouring.hpp"
#include "core/results/figures/draw.hpp"
#include "core/results/figures/regions.hpp"
#include "core/spec/splits.hpp"
#include "core/store/scoring.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace eigenscope::results {
namespace {

constexpr auto preview_interval = std::chrono::milliseconds(80);

/// Computes a run's maps so that they are comparable: the projection makes each resemble its parent's map.
class Mapper {
public:
    using Watcher = std::function<void(const analysis::Map&, const std::string& note)>;

    Mapper(const Source& source, const PanelSpec& spec, const Progress& progress, Watcher watcher)
        : source_(source), spec_(spec), progress_(progress), watcher_(std::move(watcher)) {}

    std::shared_ptr<const FinishedMap> map_of(const VectorAddress& address) {
        const std::string settings = spec_.projection_key();
        return source_.cache->map(address, settings, [&] {
            const std::optional<VectorAddress> parent = parent_of(address);
            const analysis::Map before = parent ? map_of(*parent)->points : analysis::Map();
            const auto sample = source_.cache->sample(address);
            Matrix both;
            const Matrix& vectors = mapped_vectors(*sample, both);
            return source_.cache->map_files().get({vectors, before, settings}, progress_, [&] {
                Matrix earlier;
                const double kept =
                    parent ? analysis::neighbours_kept(mapped_vectors(*source_.cache->sample(*parent), earlier),
                                                       vectors, spec_.distance(), progress_)
                           : 0;
                return computed(address, vectors, before, kept);
            });
        });
    }

private:
    /// The rows' vectors, or with their answers' if they have any, for which `both` provides the storage.
    static const Matrix& mapped_vectors(const Sample& sample, Matrix& both) {
        return sample.answers.empty() ? sample.vectors
                                      : both = analysis::directions_of(stacked(sample.vectors, sample.answers));
    }

    FinishedMap computed(const VectorAddress& address, const Matrix& vectors, const analysis::Map& before,
                         double kept) {
        const auto watch = [&](int iteration, const std::function<analysis::Map()>& current) {
            // A large map's start is shown at once, since finding its neighbours takes a while.
            const bool is_slow_start = iteration == 0 && vectors.rows > 5000;
            if (watcher_ && (is_slow_start || std::chrono::steady_clock::now() - shown_ >
                                                  preview_interval * (1 + vectors.rows / 200'000))) {
                watcher_(current(), fmt::format("mapping step {}, iteration {}", address.step, iteration));
                shown_ = std::chrono::steady_clock::now();
            }
        };
        const analysis::Projection& projection = analysis::find_projection(spec_.quantity);
        FinishedMap map = finished_map(projection.project(
            {vectors, projection.resolved(spec_.projection_settings), before, progress_, watch, kept}));
        const auto trust = analysis::trustworthiness({vectors, spec_.distance()}, map.points, progress_);
        if (std::ranges::count(map.points, analysis::Point()) == std::ssize(map.points)) {
            map.note = ", all the same vector";
        } else if (trust.k > 0) {
            map.note += fmt::format(", trust {:.2f}", trust.value);
            map.note += trust.scored_rows < map.points.size() ? fmt::format(" on {}", trust.scored_rows) : "";
        }
        return map;
    }

    /// A map's parent is the latest earlier snapshot with the same rows, or the first opened file. The first snapshot's
    /// parent is its top layer's [CLS] map, which all runs share.
    std::optional<VectorAddress> parent_of(const VectorAddress& address) const {
        const auto own = source_.cache->sample(address);
        const auto fits = [&](const VectorAddress& other) {
            const auto sample = source_.cache->sample(other);
            return !sample->vectors.empty() && sample->examples == own->examples &&
                   sample->answers.rows == own->answers.rows;
        };
        const StoredRun& run = source_.contents->run(address.run);
        for (VectorAddress earlier = address; earlier.step > 0;) {
            earlier.step = run.snapshot_at(earlier.step - 1);
            if (earlier.step >= 0 && fits(earlier)) {
                return earlier;
            }
        }
        if (VectorAddress first = address;
            !run.record->origin.compared_with.empty() && run.record->origin.compared_with != address.run) {
            first.run = run.record->origin.compared_with;
            if (fits(first)) {
                return first;
            }
        }
        VectorAddress root = address;
        root.pooling = spec::Pooling::cls;
        root.layer = top_layer;
        const bool is_root = address.pooling == root.pooling && address.layer == root.layer;
        return !is_root && fits(root) ? std::optional(root) : std::nullopt;
    }

    const Source& source_;
    const PanelSpec& spec_;
    const Progress& progress_;
    Watcher watcher_;
    std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
};

/// The map has the rows' points, and then those of any answers.
void place_points(Scatter& scatter, const analysis::Map& map) {
    const auto end = map.begin() + std::ssize(scatter.examples);
    scatter.points.assign(map.begin(), end);
    scatter.answers.assign(end, map.end());
}

/// Says why the map has no vectors, and lists those that can be computed from the weights.
void explain_absence(Panel& panel, const store::RunRecord& run, const VectorAddress& address) {
    const bool is_lower = address.layer >= 0 && address.layer < run.configuration.model.layers;
    const bool is_training = address.split == spec::train_split;
    const bool has_weights =
        address.step == 0 || (address.step == run.total_steps && run.status == store::Status::finished);
    if (has_weights && (is_lower || is_training)) {
        // The last step's map starts from the first's.
        panel.missing = {{address.run, 0, address.split}};
        if (address.step > 0) {
            panel.missing.push_back(address.computed_layers());
        }
    }
    panel.message = is_training
                        ? "Training rows are mapped from the weights, which exist for the first and the last step only."
                    : is_lower ? "This layer was not stored, so only the first and the last step can be mapped."
                               : "This snapshot does not hold these vectors.";
}

} // namespace

Panel draw_map(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview) {
    const analysis::Projection& projection = analysis::find_projection(spec.quantity);
    const StoredRun& run = source.contents->run(spec.run);
    const VectorAddress address = spec.address(source);
    const bool pretrained = spec.step == 0 && run.record->total_steps > 0;
    Panel panel{.kind = PanelKind::scatter,
                .title = fmt::format(
                    "{} {}", pretrained ? "Pre-trained" : run_label(*source.contents, source.selection, spec.run),
                    vectors_name(address))};
    panel.title += address.split == spec::eval_split ? "" : ", " + address.split;
    if (address.step < 0) {
        panel.message = "The map appears here once this run has begun.";
        return panel;
    }
    const auto sample = source.cache->sample(address);
    if (sample->vectors.empty()) {
        explain_absence(panel, *run.record, address);
        return panel;
    }
    panel.scatter = {.examples = sample->examples,
                     .split = address.split,
                     .rows = source.cache->rows(source.member(address.run).rows(address.split))};
    const std::size_t all_rows = panel.scatter.rows->size();
    if (sample->examples.size() != sample->vectors.rows ||
        std::ranges::any_of(sample->examples, [&](std::size_t example) { return example >= all_rows; })) {
        throw InputError("the snapshot {} of the run {} does not match the split's rows", address.step, address.run);
    }
    colour_points(panel, spec.colour_by, source, address, progress);
    if (!sample->answers.empty()) {
        panel.scatter.keys.push_back(
            {.label = store::kind_of(run.record->configuration.task).has(spec::Capability::documents)
                          ? "Its answer"
                          : "Its second text",
             .colour = Key::neutral,
             .marker = 1});
    }

    const auto show = [&](const analysis::Map& points, const std::string& note) {
        Panel early = panel;
        place_points(early.scatter, points);
        early.note = note;
        early.scatter.is_settling = true;
        preview(std::move(early));
    };
    const auto map = Mapper(source, spec, progress, preview ? Mapper::Watcher(show) : nullptr).map_of(address);
    place_points(panel.scatter, map->points);
    if (spec.regions) {
        add_regions(panel.scatter, source, source.member(address.run).rows(address.split),
                    source.cache->key_of(address) + spec.projection_key());
    }
    const std::size_t shown = panel.scatter.points.size();
    const std::string step =
        run.record->total_steps > 0 && !run.record->is_lone_checkpoint() ? fmt::format("step {}, ", address.step) : "";
    panel.note =
        fmt::format("{}n = {}{}{}", step, shown, shown < all_rows ? fmt::format("/{}", all_rows) : "", map->note);
    label_axes(panel, projection, *map);
    return panel;
}

void label_axes(Panel& panel, const analysis::Projection& projection, const FinishedMap& map) {
    if (projection.axis_name.empty()) {
        return;
    }
    for (std::size_t index = 0; Axis* axis : {&panel.x, &panel.y}) {
        const double share = map.explained.at(index++);
        axis->label = fmt::format("{} {}{}", projection.axis_name, index,
                                  std::isnan(share) ? "" : fmt::format(" ({:.0f}%)", 100 * share));
    }
}

} // namespace eigenscope::results
