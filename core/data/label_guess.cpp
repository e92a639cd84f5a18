// Which columns hold the labels. Under a kind of task that a message advises, the guess is the column that it spoke of.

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

/// Keeps only those that pass the test, if any does.
void prefer(Columns& columns, const std::function<bool(std::size_t)>& test) {
    if (std::ranges::any_of(columns, test)) {
        std::erase_if(columns, std::not_fn(test));
    }
}

/// How many of a column's cells say yes or no, and how many hold another value that is no marker of a missing one.
struct TickCount {
    std::size_t ticks = 0;
    std::size_t strays = 0;
    std::size_t stray_values = 0;

    explicit TickCount(const ColumnProfile& profile) {
        for (const auto& [value, cells] : profile.distinct) {
            if (tick_in(value).has_value()) {
                ticks += cells;
            } else if (!is_possible_marker(value)) {
                strays += cells;
                ++stray_values;
            }
        }
    }

    /// A stray value is then reported with its row, and costs no label.
    bool is_of_ticks() const { return stray_values <= 3 && ticks > strays && (strays == 1 || ticks >= 3 * strays); }
};

class LabelGuesser {
public:
    LabelGuesser(ColumnSurvey& survey, const ReadOptions& options, ColumnChoice& choice)
        : survey_(survey), options_(options), choice_(choice) {}

    void guess() {
        const auto form = options_.label_form;
        if (const auto ticks = form == spec::LabelForm::set ? label_ticks() : Columns(); !ticks.empty()) {
            take_ticks(ticks);
            return;
        }
        const auto columns = form == spec::LabelForm::one_class ? class_candidates()
                             : form == spec::LabelForm::number  ? score_candidates()
                                                                : set_candidates();
        if (columns.size() > 1) {
            throw InputError("the label could be {}; name it with {}{}", survey_.listed(columns, " or "),
                             options_.spelled(settings::label),
                             may_advise_kind() && !label_ticks().empty()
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

    /// Sentences on what the file's columns would give as scores or sets.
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
        auto sets = label_ticks();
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

    /// An id, the index that pandas writes, the split that each row is in, or what the rows are grouped by.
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

    /// The column that a reading as classes takes and then finds to be multi-label; or none.
    Columns joined_class_column() {
        const auto columns = class_candidates();
        return columns.size() == 1 && joins_labels(columns[0]) ? columns : Columns();
    }

    /// Several columns of yes and no are the labels, unless a column of another sort is named or seen to be theirs.
    Columns label_ticks() {
        const auto ticks = survey_.free_columns(
            [&](auto column) { return !is_bookkeeping(column) && TickCount(profile(column)).is_of_ticks(); });
        return ticks.size() > 1 && std::ranges::includes(ticks, survey_.named_any_of({"label", "labels"})) &&
                       joined_class_column().empty()
                   ? ticks
                   : Columns();
    }

    void take_ticks(const Columns& ticks) {
        choice_.ticks = ticks;
        const auto doubtful = survey_.free_columns([&](auto column) {
            const TickCount count(profile(column));
            return !is_bookkeeping(column) && count.ticks > 0 && count.ticks >= count.strays;
        });
        choice_.notes.push_back(fmt::format(
            "Took {} as the labels{}; {} chooses others.", survey_.listed(ticks),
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
            // GoEmotions' "3,17", so that it is named as multi-label.
            columns = survey_.free_columns([&](auto column) {
                const auto& values = profile(column);
                return could_be_label(column) && values.comma_fractions == values.fractions &&
                       values.integers >= values.fractions;
            });
        }
        prefer(columns, [&](auto column) { return profile(column).filled * 10 >= survey_.rows() * 9; });
        prefer(columns, [&](auto column) { return profile(column).distinct.size() < profile(column).filled; });
        if (!survey_.table().named) {
            // As in CoLA, where a column of sources stands beside the numbered classes.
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
        // "score" is the last resort for classes, and a "category" beside it is no number.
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
