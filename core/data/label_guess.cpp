// Guesses which columns hold the labels. If a message advises another kind of task and names a column, the guess for
// that kind must be the same column.

#include "core/base/strings.hpp"
#include "core/data/column_survey.hpp"
#include "core/data/formats/encoding.hpp"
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

class LabelGuesser {
public:
    LabelGuesser(ColumnSurvey& survey, const ReadOptions& options, ColumnChoice& choice)
        : survey_(survey), options_(options), choice_(choice) {}

    void guess() {
        const auto form = options_.label_form;
        if (const auto indicators = form == spec::LabelForm::set ? find_indicators() : Columns(); !indicators.empty()) {
            take_indicators(indicators);
            return;
        }
        const auto columns = form == spec::LabelForm::one_class ? class_candidates()
                             : form == spec::LabelForm::number  ? score_candidates()
                                                                : set_candidates();
        if (columns.size() > 1) {
            throw InputError("the label could be {}; name it with {}{}", survey_.listed(columns, " or "),
                             options_.spelled(settings::label),
                             may_advise_kind() && !find_indicators().empty()
                                 ? ", or if each is a label, " + options_.asking(settings::multi_label)
                                 : "");
        }
        if (columns.empty()) {
            choice_.notes.push_back(fmt::format("No column looks like a label; {} names one.{}",
                                                options_.spelled(settings::label), other_kinds()));
            return;
        }
        choice_.notes.push_back(fmt::format("Took {} as the label; {} chooses another.{}", survey_.listed(columns),
                                            options_.spelled(settings::label),
                                            named_as_labels().empty() ? other_kinds() : ""));
        choice_.label = columns[0];
    }

private:
    const ColumnProfile& profile(std::size_t column) { return survey_.profile(column); }

    bool may_advise_kind() const { return options_.label_form == spec::LabelForm::one_class && !options_.labels_only; }

    /// Returns advice on the columns that could be read as scores or as sets of labels.
    std::string other_kinds() {
        if (!may_advise_kind()) {
            return {};
        }
        std::string advice;
        const auto scores = score_candidates();
        if (!scores.empty() && profile(scores[0]).is_continuous() && !joins_labels(scores[0])) {
            advice = fmt::format(
                " To predict {}, {}{}.", survey_.listed(scores, " or "), options_.asking(settings::regression),
                scores.size() == 1 ? ""
                                   : fmt::format(" and name one, as in {} {}", options_.spelled(settings::named_label),
                                                 quoted_text(survey_.name(scores[0]))));
        }
        auto sets = find_indicators();
        if (const auto joined = set_candidates(); sets.empty() && joined.size() == 1 && joins_labels(joined[0])) {
            sets = joined;
        }
        return sets.empty() ? advice
                            : fmt::format("{} To predict sets of labels from {}, {}.", advice, survey_.listed(sets),
                                          options_.asking(settings::multi_label));
    }

    Columns named_as_labels() const {
        for (const auto& tier : known_label_names()) {
            if (auto columns = survey_.named_any_of(tier); !columns.empty()) {
                return columns;
            }
        }
        return {};
    }

    /// Whether the column holds ids, the index that pandas writes, each row's split, or each row's group.
    bool is_bookkeeping(std::size_t column) {
        const auto& values = profile(column);
        const auto& name = survey_.name(column);
        const bool is_index = column == 0 && survey_.table().named && name == "1" && !values.repeats();
        const auto names_a_split = [](const auto& entry) { return is_split_name(entry.first); };
        return is_index || is_identifier_name(name) || is_split_column_name(name) ||
               std::ranges::count(choice_.kept, column) > 0 || std::ranges::all_of(values.distinct, names_a_split);
    }

    bool could_hold_labels(std::size_t column) {
        return !is_bookkeeping(column) && profile(column).filled * 2 > survey_.rows() &&
               profile(column).distinct.size() > 1;
    }

    /// Whether some cell holds several labels.
    bool joins_labels(std::size_t column) {
        std::vector<std::string> cells;
        for (const auto& [cell, count] : profile(column).distinct) {
            if (const auto items = bracketed_items(cell); items && items->size() > 1) {
                return true;
            }
            cells.push_back(cell);
        }
        return find_joined_labels(cells).has_value();
    }

    /// Returns the column that classification would choose, if its cells hold several labels. Otherwise it is empty.
    Columns joined_class_column() {
        const auto columns = class_candidates();
        return columns.size() == 1 && joins_labels(columns[0]) ? columns : Columns();
    }

    /// Returns the indicator columns, if there are several and no other column holds the labels by its name or content.
    Columns find_indicators() {
        const auto indicators = survey_.free_columns(
            [&](auto column) { return !is_bookkeeping(column) && IndicatorCount(profile(column)).is_indicator(); });
        return indicators.size() > 1 && std::ranges::includes(indicators, survey_.named_any_of({"label", "labels"})) &&
                       joined_class_column().empty()
                   ? indicators
                   : Columns();
    }

    void take_indicators(const Columns& indicators) {
        choice_.indicators = indicators;
        const auto doubtful = survey_.free_columns([&](auto column) {
            const IndicatorCount count(profile(column));
            return !is_bookkeeping(column) && count.answers > 0 && count.answers >= count.strays;
        });
        choice_.notes.push_back(fmt::format(
            "Took {} as the labels{}; {} chooses others.", survey_.listed(indicators),
            doubtful.empty() ? "" : fmt::format(", but not {}, with values besides 1 and 0", survey_.listed(doubtful)),
            options_.spelled(settings::label_columns)));
    }

    Columns class_candidates() {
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
            [&](auto column) { return could_be_label(column) && !profile(column).is_continuous(); });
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

    Columns score_candidates() {
        const auto named = named_as_labels();
        auto columns = survey_.free_columns([&](auto column) {
            const auto& values = profile(column);
            return could_hold_labels(column) && (values.integers + values.fractions) * 2 > values.filled;
        });
        const auto as_classes = class_candidates();
        prefer(columns, [&](auto column) {
            const bool is_many = profile(column).distinct.size() >= fewest_whole_scores && named == Columns{column};
            return as_classes == Columns{column} && (profile(column).is_continuous() || is_many);
        });
        prefer(columns, [&](auto column) { return profile(column).is_continuous(); });
        // Any known name counts here, since `named` would rank a "category" column above "score".
        prefer(columns, [&](auto column) { return is_known_name(survey_.name(column)); });
        return columns.empty() ? named : columns;
    }

    Columns set_candidates() {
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

    ColumnSurvey& survey_;
    const ReadOptions& options_;
    ColumnChoice& choice_;
};

} // namespace

void guess_label(ColumnSurvey& survey, const ReadOptions& options, ColumnChoice& choice) {
    LabelGuesser(survey, options, choice).guess();
}

} // namespace eigenscope::data
