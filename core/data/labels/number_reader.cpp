#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_markers.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/labels/labels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::data {
namespace {

/// What a column's cells say about its decimal mark.
class MarkEvidence {
public:
    void add(std::string_view cell, const Readings& readings, const std::function<std::string()>& place) {
        const auto note = [&](std::string& first) {
            first = first.empty() ? fmt::format("{} has {}", place(), excerpt(cell)) : first;
        };
        if (!readings.by_point || !readings.by_comma) {
            note(readings.by_point ? needs_point_ : needs_comma_);
            has_groups_ = has_groups_ || !label_number(cell);
        } else if (*readings.by_point == *readings.by_comma) {
            largest_whole_ = std::max(largest_whole_, std::abs(*readings.by_point));
        } else if (cell.find(',') != std::string_view::npos) {
            note(doubtful_comma_);
        } else {
            note(doubtful_point_);
            least_padded_ =
                std::min<double>(least_padded_, cell.ends_with('0') ? std::abs(*readings.by_point) : INFINITY);
        }
    }

    /// Whether the decimal mark is a comma. Throws InputError if the cells are ambiguous or inconsistent.
    bool is_comma(const Table& table, const std::string& column, const ReadOptions& options) const {
        if (!needs_point_.empty() && !needs_comma_.empty()) {
            throw InputError("'{}' has both decimal points and commas ({}, and {}); write every number with a point",
                             column, needs_point_, needs_comma_);
        }
        // A program that kept the trailing zeros of 1.200 would also have written decimals for 950.
        const bool doubts_points = table.has_semicolons || largest_whole_ >= 10 * least_padded_;
        const bool is_told = !needs_comma_.empty();
        const bool of_commas = !is_told && (!doubtful_comma_.empty() || !needs_point_.empty() || !doubts_points);
        const auto& doubt = of_commas ? doubtful_comma_ : doubtful_point_;
        if (doubt.empty() || has_groups_) {
            return is_told;
        }
        const auto as_thousands = options.asking(of_commas ? settings::decimal_point : settings::decimal_comma);
        const auto& other = is_told ? needs_comma_ : needs_point_;
        if (!other.empty()) {
            throw InputError("'{}' has both decimal points and commas, or separators of thousands ({}, and {}). If "
                             "the first separates thousands, {}; otherwise write every number with a point",
                             column, doubt, other, as_thousands);
        }
        throw InputError("the {} in '{}' may be decimal marks or separate thousands ({}); {} for the first reading, "
                         "or {} for the second",
                         of_commas ? "commas" : "points", column, doubt,
                         options.asking(of_commas ? settings::decimal_comma : settings::decimal_point), as_thousands);
    }

private:
    /// The first cell that needs each mark, such as 1.5, and the first that is ambiguous, such as 1.500, with their
    /// places.
    std::string needs_point_;
    std::string needs_comma_;
    std::string doubtful_point_;
    std::string doubtful_comma_;
    /// Whether some cell certainly has a thousands separator, as 1.200,50 does.
    bool has_groups_ = false;
    double largest_whole_ = 0;
    double least_padded_ = INFINITY;
};

class NumberReader final : public LabelReader {
public:
    NumberReader(const Table& table, std::size_t column, const ReadOptions& options)
        : table_(table), column_(column), name_(table.column_names[column]), options_(options),
          missing_(options.missing_labels) {
        if (!options.decimal.empty() && options.decimal != "point" && options.decimal != "comma") {
            throw InputError("{}", unknown_name_message("decimal mark", options.decimal, {"point", "comma"}));
        }
    }

    bool holds_label(const Row& row) const override {
        const auto cell = stripped(row.cell(column_));
        return !cell.empty() && !is_stated_missing(cell) && !is_possible_marker(cell);
    }

    std::string add(const Row& row) override {
        const auto cell = stripped(row.cell(column_));
        auto readings = readings_of(cell);
        const bool is_number = readings.by_point || readings.by_comma;
        if (cell.empty() || is_stated_missing(cell) || (!is_number && is_possible_marker(cell))) {
            return fmt::format("has no label in '{}'; fill it in", name_);
        }
        if (!options_.decimal.empty()) {
            readings.by_point = readings.by_comma = options_.decimal == "comma" ? readings.by_comma : readings.by_point;
        }
        if (!readings.by_point && !readings.by_comma) {
            return fmt::format("has {} in '{}', which is not a number{}; mend it", excerpt(cell), name_,
                               is_number ? " with a decimal " + options_.decimal : "");
        }
        // A score's square must also fit in a float.
        constexpr double largest = 1e18;
        const double by_point = readings.by_point.value_or(0);
        const double by_comma = readings.by_comma.value_or(0);
        if (std::max(std::abs(by_point), std::abs(by_comma)) > largest) {
            return fmt::format("has {} in '{}', which is too large a number to train a model on; mend it",
                               excerpt(cell), name_);
        }
        evidence_.add(cell, readings, [&] { return table_.place_of(row); });
        numbers_.push_back(static_cast<float>(by_point));
        by_comma_.push_back(static_cast<float>(by_comma));
        last_place_ = table_.place_of(row);
        for (const double number : {by_point, by_comma}) {
            if (is_possible_score_marker(number)) {
                marker_places_.try_emplace(static_cast<float>(number), last_place_);
            }
        }
        last_has_sentence_ = std::ranges::any_of(row.cells, [](auto own) { return std::ranges::count(own, ' ') > 1; });
        return {};
    }

    void settle(Dataset& dataset, std::vector<std::string>& notes, const Outcome& outcome) override {
        if (options_.decimal.empty() && evidence_.is_comma(table_, name_, options_)) {
            notes.push_back(fmt::format("Read the commas in '{}' as decimal points.", name_));
            numbers_ = std::move(by_comma_);
        }
        dataset.known_labels = {spec::traits_of(options_.kind).single_output};
        const auto markers = marker_problems(notes);
        const bool has_total = ends_in_total();
        for (const float& number : numbers_) {
            const bool is_total = has_total && &number == &numbers_.back();
            outcome(score_text(number), is_total ? last_place_ + " has the sum of the rows above it; remove it"
                                        : markers.contains(number) ? markers.at(number)
                                                                   : "");
        }
    }

private:
    static bool is_among(const std::vector<std::string>& labels, double number) {
        return std::ranges::any_of(labels, [&](const auto& label) { return label_number(label) == number; });
    }

    bool is_stated_missing(std::string_view cell) const {
        const auto number = label_number(cell);
        return missing_.find(cell) || (number && is_among(options_.missing_labels, *number));
    }

    /// Returns, for each number that marks a missing label, why its rows cannot be used. Notes doubtful numbers.
    std::map<float, std::string> marker_problems(std::vector<std::string>& notes) const {
        std::map<float, std::string> problems;
        if (marker_places_.empty()) {
            return problems;
        }
        auto scores = numbers_;
        std::ranges::sort(scores);
        scores.erase(std::ranges::unique(scores).begin(), scores.end());
        for (const auto& [number, place] : marker_places_) {
            const auto rows = std::ranges::count(numbers_, number);
            const auto marking = rows == 0 || is_among(options_.kept_labels, number)
                                     ? MarkerMeaning::certain_class
                                     : judge_score_marker(number, scores);
            const auto text = score_text(number);
            if (marking == MarkerMeaning::missing) {
                problems[number] = fmt::format(
                    "{} has no label in '{}', as {} marks a missing one among these scores ({}). If it is a score, {} "
                    "{}; otherwise fill it in",
                    place, name_, text, counted(rows, "row"), options_.asking(settings::keep_label), quoted_text(text));
            } else if (marking == MarkerMeaning::likely_class) {
                notes.push_back(fmt::format("Read {} as a score, in {}. If it marks a missing label, {} {}.", text,
                                            counted(rows, "row"), options_.asking(settings::missing_label),
                                            quoted_text(text)));
            }
        }
        return problems;
    }

    /// Whether the last row is the sum of the others, as in a spreadsheet. As a label it would be an outlier.
    bool ends_in_total() const {
        constexpr std::size_t fewest_rows = 5;
        if (numbers_.size() < fewest_rows || last_has_sentence_) {
            return false;
        }
        const double last = numbers_.back();
        const auto others = std::span(numbers_).first(numbers_.size() - 1);
        const auto [least, most] = std::ranges::minmax(others);
        return (last < least || last > most) &&
               std::abs(std::accumulate(others.begin(), others.end(), 0.0) - last) <= 1e-4 * std::abs(last);
    }

    const Table& table_;
    std::size_t column_;
    std::string name_;
    const ReadOptions& options_;
    LabelIndex missing_;
    MarkEvidence evidence_;
    /// The scores, which are read with a decimal point until `settle` decides on the mark.
    std::vector<float> numbers_;
    std::vector<float> by_comma_;
    /// Where each possible marker first occurs.
    std::map<float, std::string> marker_places_;
    std::string last_place_;
    bool last_has_sentence_ = false;
};

} // namespace

std::unique_ptr<LabelReader> read_numbers(const Table& table, std::size_t column, const ReadOptions& options) {
    return std::make_unique<NumberReader>(table, column, options);
}

} // namespace eigenscope::data
