#include "core/study/tasks/task_rows.hpp"

#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "core/spec/splits.hpp"
#include "core/study/tasks/search_rows.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

namespace eigenscope::study {
namespace {

/// A number of training rows, in all or for each class. 0 means every row.
struct Size {
    std::size_t count = 0;
    bool per_class = false;

    std::string text() const {
        return count == 0 ? "" : per_class ? fmt::format("{} a class", count) : counted(count, "row");
    }
};

template <typename Item>
std::vector<Item> or_default(const std::vector<Item>& grid, Item fallback) {
    return grid.empty() ? std::vector{fallback} : grid;
}

std::vector<store::Row> stored_rows(const LabelledData& source, const data::Rows& positions,
                                    std::span<const int> labels) {
    const bool has_classes = spec::traits_of(source.dataset.kind).has(spec::Capability::class_labels);
    std::vector<store::Row> rows;
    rows.reserve(positions.size());
    for (const auto position : positions) {
        const auto& example = source.dataset.examples[position];
        auto& row =
            rows.emplace_back(store::Row{.row = static_cast<std::int64_t>(position),
                                         .text = example.text,
                                         .text_pair = example.text_pair,
                                         .label = has_classes ? source.label_names[labels[position]] : *example.label});
        if (labels[position] != source.labels[position]) {
            row.true_label = source.label_names[source.labels[position]];
        }
        for (const auto& [name, values] : source.dataset.columns) {
            row.columns[name] = values[position];
        }
    }
    return rows;
}

data::Rows at_most(const LabelledData& source, const data::Rows& pool, std::optional<std::size_t> size,
                   std::uint64_t seed) {
    if (size == 0U) {
        throw InputError("a split of 0 rows cannot be scored; raise its size or leave it out");
    }
    return size && *size < pool.size() ? data::stratified_subset(source.labels, pool, *size, seed) : pool;
}

/// Each training row's group; empty without group_by.
std::span<const std::string> groups_of(const TaskData& task) {
    const auto& column = task.entry.group_by;
    return column.empty() ? std::span<const std::string>() : task.train->dataset.columns.at(column);
}

/// The rows that training may draw from, and the evaluation rows.
data::Split divide(const TaskData& task, std::uint64_t seed) {
    const auto& entry = task.entry;
    const auto rows_in = [&](const std::shared_ptr<const LabelledData>& file) {
        return !file                   ? data::Rows()
               : entry.drop_duplicates ? data::distinct_rows(file->dataset.examples)
                                       : data::all_rows(file->labels.size());
    };
    data::Split split{rows_in(task.train), entry.eval_fraction ? data::Rows() : rows_in(task.eval)};
    if (entry.eval_fraction) {
        split = data::stratified_split(task.eval->labels, split.train, *entry.eval_fraction, seed, groups_of(task));
    } else if (entry.drop_duplicates && task.train) {
        split.train = data::rows_except(
            split.train, data::overlapping_rows(task.eval->dataset.examples, task.train->dataset.examples));
    }
    split.eval = at_most(*task.eval, split.eval, task.eval_size, seed);
    return split;
}

/// A split whose labels are the task's own.
store::Split own_split(const TaskData& task, const LabelledData& source, const data::Rows& positions, RowFiles& files) {
    store::Split split{.rows = files.add(stored_rows(source, positions, source.labels)),
                       .label_names = task.label_names(),
                       .output_labels = std::vector<int>(task.label_names().size()),
                       .positive = task.positive};
    std::iota(split.output_labels.begin(), split.output_labels.end(), 0);
    return split;
}

store::Split further_split(const TaskData& task, const NamedSplit& named, std::uint64_t seed, RowFiles& files) {
    const auto& source = *named.data;
    const auto positions = at_most(source, data::all_rows(source.labels.size()), named.size, seed);
    return {.rows = files.add(stored_rows(source, positions, source.labels)),
            .label_names = source.label_names,
            .output_labels = named.task_labels,
            .positive = task.positive < 0 ? -1 : named.task_labels[task.positive],
            .sums_outputs = named.sums_outputs};
}

struct TrainingRows {
    data::Rows train;
    data::Rows holdout;
};

TrainingRows draw_by_row(const TaskData& task, const data::Split& divided, Size size, std::uint64_t seed) {
    const auto& labels = task.train->labels;
    const auto& pool = divided.train;
    TrainingRows rows;
    if (size.count > 0) {
        rows.train = size.per_class ? data::subset_per_class(labels, pool, size.count, seed, task.label_names())
                                    : data::stratified_subset(labels, pool, size.count, seed);
    }
    const auto unused = data::rows_except(pool, rows.train);
    const std::size_t held =
        task.entry.holdout_size.value_or(size.count > 0 ? std::min(divided.eval.size(), unused.size()) : 0);
    if (held > unused.size() || (size.count == 0 && held == unused.size())) {
        throw InputError("holdout_size = {} is too many, as {} are there to take from; lower it or train_size", held,
                         counted(unused.size(), "row"));
    }
    if (held > 0) {
        rows.holdout = data::stratified_subset(labels, unused, held, derive_seed(seed, "holdout"));
    }
    if (size.count == 0) {
        rows.train = data::rows_except(pool, rows.holdout);
    }
    return rows;
}

/// The held-out groups are set aside first, since a subset touches nearly every group that it is drawn from. They are
/// the same for every size, and a size that needs more rows takes them back in a fixed order, so that subsets still
/// nest.
TrainingRows draw_by_group(const TaskData& task, const data::Split& divided, Size size, std::uint64_t seed) {
    const auto& labels = task.train->labels;
    const auto& pool = divided.train;
    const auto& stated = task.entry.holdout_size;
    const std::size_t wanted = stated.value_or(size.count > 0 ? std::min(divided.eval.size(), pool.size() / 2) : 0);
    if (const std::size_t spare = pool.size() - (size.per_class ? 1 : std::max<std::size_t>(size.count, 1));
        stated && wanted > spare) {
        throw InputError("holdout_size = {} is too many, as {} are there to take from; lower it or train_size", wanted,
                         counted(spare, "row"));
    }
    const auto held = data::groups_to_hold_out(labels, pool, wanted, seed, groups_of(task));
    data::Rows reserve;
    for (const auto& group : held | std::views::reverse) {
        reserve.insert(reserve.end(), group.begin(), group.end());
    }
    auto aside = reserve;
    std::ranges::sort(aside);
    TrainingRows rows{.train = data::rows_except(pool, aside)};
    if (size.per_class && size.count > 0) {
        rows.train = data::subset_per_class(labels, rows.train, size.count, seed, task.label_names(), reserve);
    } else if (size.count > rows.train.size()) {
        std::copy_n(reserve.begin(), size.count - rows.train.size(), std::back_inserter(rows.train));
        std::ranges::sort(rows.train);
    } else if (size.count > 0) {
        rows.train = data::stratified_subset(labels, rows.train, size.count, seed);
    }
    for (const auto& group : held) {
        if (std::ranges::none_of(group, [&](auto row) { return std::ranges::binary_search(rows.train, row); })) {
            rows.holdout.insert(rows.holdout.end(), group.begin(), group.end());
        }
    }
    std::ranges::sort(rows.holdout);
    if (stated > 0 && rows.holdout.empty()) {
        throw InputError("holdout_size = {} cannot be met, as training needs rows of every group in '{}'; train on "
                         "fewer rows, or group by another column",
                         wanted, task.entry.group_by);
    }
    return rows;
}

TrainingRows draw_training_rows(const TaskData& task, const data::Split& divided, Size size, std::uint64_t seed) {
    if (divided.train.empty()) {
        throw InputError("drop_duplicates leaves no training row, as the evaluation file has all their texts");
    }
    if (!size.per_class && size.count > divided.train.size()) {
        throw InputError("train_size = {} is more than the {} rows that there are; lower it or leave it out",
                         size.count, divided.train.size());
    }
    auto rows = (task.entry.group_by.empty() ? draw_by_row : draw_by_group)(task, divided, size, seed);
    std::set<std::string_view> seen;
    for (const auto position : rows.train) {
        seen.insert(*task.train->dataset.examples[position].label);
    }
    if (seen.size() < 2) {
        throw InputError("the {} for training hold one {} only; use more rows", counted(rows.train.size(), "row"),
                         task.kind->label_noun);
    }
    return rows;
}

std::vector<Size> sizes_of(const TaskData& task, std::size_t available, const Progress& progress) {
    std::vector<Size> sizes;
    const bool per_class = !task.entry.per_class.empty();
    for (const auto count : per_class ? task.entry.per_class : task.entry.train_size) {
        sizes.push_back({static_cast<std::size_t>(count), per_class});
    }
    if (sizes.empty() && task.train_cap && *task.train_cap < available) {
        progress.note(fmt::format("{}: trains on {} of {} rows, as the paper does; train_size = 0 takes all",
                                  task.entry.name, *task.train_cap, available));
        sizes.push_back({*task.train_cap});
    }
    return or_default(sizes, Size());
}

void note_rows_left_out(const TaskData& task, const Progress& progress) {
    const auto& examples = task.eval->dataset.examples;
    if (task.entry.drop_duplicates) {
        auto repeats = examples.size() - data::distinct_rows(examples).size();
        if (task.train && !task.entry.eval_fraction) {
            repeats += task.train->labels.size() - divide(task, 0).train.size();
        }
        progress.note(fmt::format("{}: leaves out {}", task.entry.name, counted(repeats, "repeated row")));
    }
    if (!task.entry.eval_size && task.eval_size && *task.eval_size < examples.size()) {
        progress.note(fmt::format("{}: evaluates on {} of {} rows, as the paper does; eval_size changes that",
                                  task.entry.name, *task.eval_size, examples.size()));
    }
}

} // namespace

store::RowsRef RowFiles::add(std::vector<store::Row> rows) {
    const store::RowsRef reference{.file = hub::sha256(store::rows_text(rows)).substr(0, 24) + ".jsonl",
                                   .hash = hub::sha256(store::rows_identity(rows)),
                                   .count = rows.size()};
    files_[reference.file] = std::move(rows);
    return reference;
}

void RowFiles::store_in(const store::Workspace& workspace) const {
    for (const auto& [file, rows] : files_) {
        if (const auto path = workspace.rows_path({.file = file}); !rows.empty() && !std::filesystem::exists(path)) {
            store::write_rows_file(path, rows, is_public(file));
        }
    }
}

std::vector<Draw> draw_rows(const TaskData& task, RowFiles& wanted, const Progress& progress) {
    note_rows_left_out(task, progress);
    // A search stores other rows than those that are drawn.
    const bool searches = task.kind->has(spec::Capability::documents);
    RowFiles drawn;
    RowFiles& files = searches ? drawn : wanted;
    std::vector<Draw> draws;
    for (const auto seed : or_default<std::int64_t>(task.entry.data_seed, 0)) {
        const auto divided = divide(task, seed);
        Draw common{.data_seed = seed,
                    .splits = {{spec::eval_split, own_split(task, *task.eval, divided.eval, files)}}};
        for (const auto& [name, split] : task.splits) {
            common.splits[name] = further_split(task, split, seed, files);
        }
        if (!task.train) {
            common.train = files.add({});
            draws.push_back(common);
            continue;
        }
        for (const auto size : sizes_of(task, divided.train.size(), progress)) {
            const auto rows = draw_training_rows(task, divided, size, seed);
            auto draw = common;
            draw.size = size.text();
            if (!rows.holdout.empty()) {
                draw.splits[spec::holdout_split] = own_split(task, *task.train, rows.holdout, files);
            }
            for (const double noise : or_default(task.entry.label_noise, 0.0)) {
                const auto classes = static_cast<int>(task.label_names().size());
                const auto noisy = data::add_label_noise(task.train->labels, rows.train, classes, noise, seed);
                draw.label_noise = noise;
                draw.train = files.add(stored_rows(*task.train, rows.train, noisy.labels));
                draws.push_back(draw);
            }
        }
    }
    if (searches) {
        std::ranges::for_each(draws, [&](Draw& draw) { draw = as_search(task, draw, drawn, wanted); });
    }
    return draws;
}

store::Split draw_evaluation_rows(const TaskData& task, RowFiles& files) {
    const auto seed = or_default<std::int64_t>(task.entry.data_seed, 0).front();
    return own_split(task, *task.eval, divide(task, seed).eval, files);
}

store::TransferTask draw_probe_rows(const TaskData& task, std::size_t train_size, RowFiles& files) {
    if (!task.train) {
        throw InputError("a probe is fitted on training rows, and this task has none");
    }
    const auto seed = or_default<std::int64_t>(task.entry.data_seed, 0).front();
    const auto positions = at_most(*task.train, divide(task, seed).train, train_size, seed);
    return {files.add(stored_rows(*task.train, positions, task.train->labels)), draw_evaluation_rows(task, files)};
}

} // namespace eigenscope::study
