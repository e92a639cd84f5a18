#include "core/text/overview.hpp"

#include "core/base/strings.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/splits.hpp"
#include "core/data/tasks/label_format.hpp"

#include <algorithm>
#include <limits>

namespace eigenscope::text {

namespace {

using Lines = std::vector<std::pair<std::string, std::string>>;

double ratio(std::size_t part, std::size_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// Never rounds a positive share down to 0%.
std::string percent_text(double share) {
    return share > 0 && share < 0.0005 ? "under 0.1%" : fmt::format("{:.1f}%", 100 * share);
}

SplitOverview split_overview(std::span<const data::Example> examples, const Tokenizer* tokenizer,
                             std::size_t max_length, const Progress& progress, std::string_view kind) {
    const auto& traits = spec::traits_of(kind);
    const auto& format = data::label_format(kind);
    SplitOverview split{.rows = examples.size(),
                        .has_classes = traits.has(spec::Capability::class_labels),
                        .duplicates = examples.size() - data::distinct_rows(examples).size()};
    for (const auto& example : examples) {
        if (!example.label) {
            continue;
        }
        if (traits.has(spec::Capability::numeric_labels)) {
            split.scores.push_back(data::label_number(*example.label).value_or(0));
        }
        std::ranges::for_each(format.names_in(*example.label), [&](const auto& name) { ++split.classes[name]; });
    }
    std::ranges::sort(split.scores);
    if (tokenizer != nullptr) {
        split.lengths = length_statistics(*tokenizer, examples, max_length, progress);
    }
    return split;
}

Lines split_lines(const SplitOverview& split) {
    Lines lines{{"Rows", std::to_string(split.rows)}};
    std::vector<std::string> classes;
    std::ranges::transform(split.classes, std::back_inserter(classes), [](const auto& entry) { return entry.first; });
    classes = data::ordered_labels(std::move(classes));
    for (auto& name : classes) {
        const auto rows = split.classes.at(name);
        name = fmt::format("{}: {} ({})", name, rows, percent_text(ratio(rows, split.rows)));
    }
    if (const auto& scores = split.scores; !scores.empty()) {
        lines.emplace_back("Labels", fmt::format("from {:.4g} to {:.4g}, median {:.4g}", scores.front(), scores.back(),
                                                 scores[scores.size() / 2]));
    } else {
        lines.emplace_back(split.has_classes ? "Classes" : "Labels", classes.empty() ? "none" : join(classes));
    }
    if (split.duplicates > 0) {
        lines.emplace_back("Duplicates", counted(split.duplicates, "row repeats", "rows repeat") + " an earlier text");
    }
    if (const auto& lengths = split.lengths) {
        lines.emplace_back("Tokens",
                           fmt::format("mean {:.1f}, median {}, 95th percentile {}, longest {}", lengths->mean,
                                       lengths->median, lengths->percentile_95, lengths->longest));
        lines.emplace_back("Truncated", fmt::format("{} of rows are longer than {} tokens",
                                                    percent_text(lengths->truncated_share), lengths->max_length));
        lines.emplace_back("Unknown", percent_text(lengths->unknown_share) + " of tokens");
    }
    return lines;
}

} // namespace

LengthStatistics length_statistics(const Tokenizer& tokenizer, std::span<const data::Example> examples,
                                   std::size_t max_length, const Progress& progress) {
    if (examples.empty()) {
        return {.max_length = max_length};
    }
    std::vector<std::size_t> lengths;
    std::size_t total = 0;
    std::size_t kept = 0;
    std::size_t unknown = 0;
    std::size_t truncated = 0;
    tokenizer.encode_batches(examples, std::numeric_limits<std::size_t>::max(), progress, [&](auto batch) {
        for (const auto& tokens : batch) {
            lengths.push_back(tokens.ids.size());
            total += tokens.ids.size();
            kept += std::min(tokens.ids.size(), max_length);
            truncated += tokens.ids.size() > max_length ? 1 : 0;
            unknown += std::ranges::count(tokens.ids, tokenizer.unknown_id().value_or(-1));
        }
    });
    std::ranges::sort(lengths);
    // Uses the nearest rank, so that each percentile is the length of some row.
    const auto percentile = [&](std::size_t percent) { return lengths[((lengths.size() * percent + 99) / 100) - 1]; };
    return {.max_length = max_length,
            .mean = ratio(total, lengths.size()),
            .median = percentile(50),
            .percentile_95 = percentile(95),
            .longest = lengths.back(),
            .truncated_share = ratio(truncated, lengths.size()),
            .unknown_share = ratio(unknown, total),
            .mean_kept = ratio(kept, lengths.size())};
}

Overview make_overview(std::span<const data::Example> train, std::span<const data::Example> eval,
                       const Tokenizer* tokenizer, std::size_t max_length, const Progress& progress,
                       std::string_view kind) {
    Overview overview{.train = split_overview(train, tokenizer, max_length, progress, kind)};
    if (!eval.empty()) {
        overview.eval = split_overview(eval, tokenizer, max_length, progress, kind);
        overview.overlap = data::overlapping_rows(train, eval).size();
    }
    return overview;
}

Lines overview_lines(const Overview& overview) {
    auto lines = split_lines(overview.train);
    if (overview.eval) {
        for (const auto& [caption, value] : split_lines(*overview.eval)) {
            lines.emplace_back("Eval " + ascii_lower(caption), value);
        }
        lines.emplace_back("Overlap", fmt::format("{} ({}) also in train", counted(overview.overlap, "eval row"),
                                                  percent_text(ratio(overview.overlap, overview.eval->rows))));
    }
    return lines;
}

} // namespace eigenscope::text
