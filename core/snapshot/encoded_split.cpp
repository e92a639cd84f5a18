#include "core/snapshot/encoded_split.hpp"

#include "core/analysis/measures/centres.hpp"
#include "core/spec/storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace eigenscope::snapshot {
namespace {

using Positions = std::vector<std::size_t>;

/// Reports a pass as part of `total` rows, of which `earlier` were encoded before it.
Progress as_part(const Progress& whole, std::size_t earlier, std::size_t total) {
    Progress part = whole;
    part.on_advance = [&whole, earlier, total](std::string_view activity, std::uint64_t done, std::uint64_t /*own*/) {
        whole.advance(activity, earlier + done, total);
    };
    return part;
}

/// Puts an encoding's top layer and logits into the set's rows at `targets`.
void place(const spec::Encoding& encoding, const Positions& targets, store::EmbeddingSet& set) {
    const auto copy = [&](const Matrix& source, Matrix& destination) {
        if (destination.empty()) {
            destination = Matrix(set.label.size(), source.columns);
        }
        for (std::size_t row = 0; row < source.rows; ++row) {
            std::ranges::copy(source.row(row), destination.row(targets[row]).begin());
        }
    };
    copy(encoding.top().cls, set.cls);
    copy(encoding.top().mean, set.mean);
    copy(encoding.logits, set.logits);
}

template <typename Index>
std::vector<Index> counting(std::size_t count) {
    std::vector<Index> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

} // namespace

store::SplitSnapshot encode_split(const RowEncoder& encode, int top_layer, const store::Split& split,
                                  const LabelledRows& rows, Coverage coverage, const Progress& progress) {
    const auto probe = spec::probe_positions(rows.rows.size(), split.probe_rows);
    const auto covered = coverage == Coverage::all_rows ? counting<std::size_t>(rows.rows.size()) : probe;
    const auto probe_in_set = coverage == Coverage::all_rows ? probe : counting<std::size_t>(probe.size());

    store::SplitSnapshot snapshot{.set = {.label_names = split.label_names},
                                  .index = {covered.begin(), covered.end()},
                                  .probe = {probe_in_set.begin(), probe_in_set.end()}};
    auto labels = rows.labels.at(covered);
    const bool has_classes = labels.values.empty();
    snapshot.set.label = has_classes ? std::move(labels.classes) : std::vector(covered.size(), -1);
    snapshot.set.target = std::move(labels.values);
    for (const auto position : covered) {
        snapshot.set.row.push_back(rows.rows[position].row);
    }
    // All layers of all rows would take gigabytes, so the rows that are not probe rows get a separate pass.
    auto encoding = encode(probe, counting<int>(top_layer), as_part(progress, 0, covered.size()));
    place(encoding, probe_in_set, snapshot.set);
    Positions rest;
    std::ranges::set_difference(covered, probe, std::back_inserter(rest));
    if (!rest.empty()) {
        place(encode(rest, {}, as_part(progress, probe.size(), covered.size())), rest, snapshot.set);
    }

    snapshot.centres =
        analysis::label_centres(snapshot.set.cls, snapshot.set.label, has_classes ? split.label_names.size() : 0);
    snapshot.layers = std::move(encoding.layers);
    return snapshot;
}

Progress naming_split(const Progress& unnamed, const spec::SplitName& split) {
    Progress named = unnamed;
    named.on_advance = [&unnamed, split](std::string_view activity, std::uint64_t done, std::uint64_t total) {
        unnamed.advance(fmt::format("{} ({})", activity, split), done, total);
    };
    return named;
}

} // namespace eigenscope::snapshot
