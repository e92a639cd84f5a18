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

class NumberReader final : public LabelReader {
public:
    NumberReader(const Table& table, std::size_t column, const ReadOptions& options)
        : table_(table), column_(column), name_(table.column_names[column]), missing_(options.missing_labels) {}

    bool holds_label(const Row& row) const override {
        const auto cell = stripped(row.cell(column_));
        return !cell.empty() && !missing_.find(cell) && !is_possible_marker(cell);
    }

    std::string add(const Row& row) override {
        const auto cell = stripped(row.cell(column_));
        const auto number = label_number(cell);
        if (cell.empty() || missing_.find(cell) || (!number && is_possible_marker(cell))) {
            return fmt::format("has no label in '{}'; fill it in", name_);
        }
        // Its square must fit a float too.
        constexpr double largest = 1e18;
        if (!number || std::abs(*number) > largest) {
            return fmt::format("has {} in '{}', which is no number{}; mend it", excerpt(cell), name_,
                               number ? " that a model can be trained on" : "");
        }
        if (const auto mark = cell.find_first_of(".,"); mark != std::string_view::npos) {
            auto& first = cell[mark] == ',' ? with_comma_ : with_point_;
            first = first.empty() ? fmt::format("{} has {}", table_.place_of(row), excerpt(cell)) : first;
            const bool like_thousands = cell.size() - mark == 4 && std::abs(*number) >= 1;
            commas_are_decimal_ = commas_are_decimal_ || (cell[mark] == ',' && !like_thousands);
        }
        numbers_.push_back(static_cast<float>(*number));
        last_place_ = table_.place_of(row);
        last_has_sentence_ = std::ranges::any_of(row.cells, [](auto own) { return std::ranges::count(own, ' ') > 1; });
        return {};
    }

    void settle(Dataset& dataset, std::vector<std::string>& notes, const Outcome& outcome) override {
        if (!with_comma_.empty() && !with_point_.empty()) {
            throw InputError("'{}' has both decimal points and commas ({}, and {}); write every number with a point "
                             "and no separator of thousands",
                             name_, with_point_, with_comma_);
        }
        if (!with_comma_.empty() && !commas_are_decimal_) {
            throw InputError("the commas in '{}' may be decimal ones or part thousands ({}); write the numbers with a "
                             "decimal point and no separator of thousands",
                             name_, with_comma_);
        }
        if (!with_comma_.empty()) {
            notes.push_back(fmt::format("Read the commas in '{}' as decimal points.", name_));
        }
        dataset.known_labels = {score_name};
        const bool has_total = ends_in_total();
        for (const float& number : numbers_) {
            const bool is_total = has_total && &number == &numbers_.back();
            outcome(score_text(number), is_total ? last_place_ + " has the sum of the rows above it; remove it" : "");
        }
    }

private:
    /// As a spreadsheet's last row may. It would be a label far from all others.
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
    LabelIndex missing_;
    std::vector<float> numbers_;
    /// Where each first stands.
    std::string with_comma_;
    std::string with_point_;
    bool commas_are_decimal_ = false;
    std::string last_place_;
    bool last_has_sentence_ = false;
};

} // namespace

std::unique_ptr<LabelReader> read_numbers(const Table& table, std::size_t column, const ReadOptions& options) {
    return std::make_unique<NumberReader>(table, column, options);
}

} // namespace eigenscope::data
