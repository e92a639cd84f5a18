#include "core/data/label_candidates.hpp"

#include "core/data/labels/label_lists.hpp"
#include "core/data/labels/label_markers.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>

namespace eigenscope::data {
namespace {

/// Keeps only the columns that pass the test, unless none does.
void prefer(Columns& columns, const std::function<bool(std::size_t)>& test) {
    if (std::ranges::any_of(columns, test)) {
        std::erase_if(columns, std::not_fn(test));
    }
}

/// Counts a column's cells that say yes or no, and the stray cells that hold any other value except a marker of a
/// missing label.
struct IndicatorCount {
    std::size_t answers = 0;
    std::size_t strays = 0;
    std::size_t stray_values = 0;

    explicit IndicatorCount(const ColumnProfile& profile) {
        for (const auto& [value, cells] : profile.distinct) {
            if (yes_or_no(value).has_value()) {
                answers += cells;
            } else if (!is_possible_marker(value)) {
                strays += cells;
                ++stray_values;
            }
        }
    }

    /// Allows a few stray values, so that they are reported with their rows and the label is not lost.
    bool is_indicator() const {
        return stray_values <= 3 && answers > strays && (strays == 1 || answers >= 3 * strays);
    }
};

} // namespace

Columns LabelCandidates::named_as_labels() const {
    for (const auto& tier : known_label_names()) {
        if (auto columns = survey_.named_any_of(tier); !columns.empty()) {
            return columns;
        }
    }
    return {};
}

bool LabelCandidates::is_bookkeeping(std::size_t column) {
    const auto& values = profile(column);
    const auto& name = survey_.name(column);
    const bool is_index = column == 0 && survey_.table().named && name == "1" && !values.repeats();
    const auto names_a_split = [](const auto& entry) { return is_split_name(entry.first); };
    return is_index || is_identifier_name(name) || is_split_column_name(name) ||
           std::ranges::count(choice_.kept, column) > 0 || std::ranges::all_of(values.distinct, names_a_split);
}

bool LabelCandidates::could_hold_labels(std::size_t column) {
    return !is_bookkeeping(column) && profile(column).filled * 2 > survey_.rows() &&
           profile(column).distinct.size() > 1;
}

bool LabelCandidates::joins_labels(std::size_t column) {
    std::vector<std::string> cells;
    for (const auto& [cell, count] : profile(column).distinct) {
        if (const auto items = bracketed_items(cell); items && items->size() > 1) {
            return true;
        }
        cells.push_back(cell);
    }
    return find_joined_labels(cells).has_value();
}

Columns LabelCandidates::joined_class_column() {
    const auto columns = class_candidates();
    return columns.size() == 1 && joins_labels(columns[0]) ? columns : Columns();
}

Columns LabelCandidates::find_indicators() {
    const auto indicators = survey_.free_columns(
        [&](auto column) { return !is_bookkeeping(column) && IndicatorCount(profile(column)).is_indicator(); });
    return indicators.size() > 1 && std::ranges::includes(indicators, survey_.named_any_of({"label", "labels"})) &&
                   joined_class_column().empty()
               ? indicators
               : Columns();
}

Columns LabelCandidates::doubtful_indicators() {
    return survey_.free_columns([&](auto column) {
        const IndicatorCount count(profile(column));
        return !is_bookkeeping(column) && count.answers > 0 && count.answers >= count.strays;
    });
}

Columns LabelCandidates::class_candidates() {
    if (auto named = named_as_labels(); !named.empty()) {
        return named;
    }
    // In a file of a few rows, even labels need not repeat.
    constexpr std::size_t few_rows = 8;
    const auto could_be_label = [&](std::size_t column) {
        const auto& values = profile(column);
        return could_hold_labels(column) && !values.is_prose() && (values.repeats() || survey_.rows() <= few_rows);
    };
    auto columns = survey_.free_columns(
        [&](auto column) { return could_be_label(column) && !profile(column).has_fractional_numbers(); });
    if (columns.empty()) {
        // Accepts cells such as GoEmotions' "3,17", so that the file is reported as multi-label.
        columns = survey_.free_columns([&](auto column) {
            const auto& values = profile(column);
            return could_be_label(column) && values.comma_fractions == values.fractions &&
                   values.integers >= values.fractions;
        });
    }
    prefer(columns, [&](auto column) { return profile(column).filled * 10 >= survey_.rows() * 9; });
    prefer(columns, [&](auto column) { return profile(column).distinct.size() < profile(column).filled; });
    if (!survey_.table().named) {
        // Prefers integers, since CoLA has a column of sources beside its numbered classes.
        prefer(columns, [&](auto column) { return profile(column).is_integral(); });
    }
    return columns;
}

Columns LabelCandidates::score_candidates() {
    const auto named = named_as_labels();
    auto columns = survey_.free_columns([&](auto column) {
        const auto& values = profile(column);
        return could_hold_labels(column) && (values.integers + values.fractions) * 2 > values.filled;
    });
    const auto as_classes = class_candidates();
    prefer(columns, [&](auto column) {
        const bool is_many = profile(column).distinct.size() >= fewest_whole_scores && named == Columns{column};
        return as_classes == Columns{column} && (profile(column).has_fractional_numbers() || is_many);
    });
    prefer(columns, [&](auto column) { return profile(column).has_fractional_numbers(); });
    // Any known name counts here, since `named` would rank a "category" column above "score".
    prefer(columns, [&](auto column) { return is_known_name(survey_.name(column)); });
    return columns.empty() ? named : columns;
}

Columns LabelCandidates::set_candidates() {
    if (auto named = named_as_labels(); !named.empty()) {
        return named;
    }
    if (auto joined = joined_class_column(); !joined.empty()) {
        return joined;
    }
    // Most rows may have none of the labels.
    auto columns = survey_.free_columns([&](auto column) {
        const auto& values = profile(column);
        return !is_bookkeeping(column) && values.fractions == values.comma_fractions &&
               (could_hold_labels(column) || joins_labels(column));
    });
    prefer(columns, [&](auto column) { return joins_labels(column); });
    prefer(columns, [&](auto column) { return profile(column).distinct.size() < profile(column).filled; });
    return columns;
}

} // namespace eigenscope::data
