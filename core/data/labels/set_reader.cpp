// Reads several labels per row, from one cell or from one indicator column for each label.

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_column.hpp"
#include "core/data/labels/label_lists.hpp"
#include "core/data/labels/label_markers.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/limits.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::data {
namespace {

void check_names(const std::vector<std::string>& names, std::size_t rows) {
    for (const auto& name : names) {
        if (name.find(spec::label_separator) != std::string::npos) {
            throw InputError("the label {} holds a '{}', which separates labels; rename it", excerpt(name),
                             spec::label_separator);
        }
    }
    if (names.size() * rows > max_label_cells) {
        throw InputError("its {} rows times {} labels pass the limit of {}; use fewer rows, or leave out rare labels",
                         rows, names.size(), max_label_cells);
    }
}

class SetReader final : public LabelReader {
public:
    SetReader(const Table& table, std::size_t column, const ReadOptions& options)
        : table_(table), column_(column), name_(table.column_names[column]), options_(options) {
        // The items of a set are read as classes are, but are not divided again.
        options_.whole_labels = true;
        items_.emplace(name_, options_);
    }

    bool holds_label(const Row& row) const override {
        const auto cell = stripped(row.cell(column_));
        return !cell.empty() && !items_->may_be_missing(cell);
    }

    std::string add(const Row& row) override {
        const auto cell = row.cell(column_);
        const bool is_stated = std::ranges::count(row.stated_empty, column_) > 0;
        if (table_.has_nulls && cell.empty() && !is_stated) {
            return missing_text();
        }
        const auto [entry, added] = positions_.try_emplace(std::string(stripped(cell)), cells_.size());
        if (added) {
            cells_.push_back(entry->first);
            places_.push_back(table_.place_of(row));
        }
        rows_.push_back(entry->second);
        return {};
    }

    void settle(Dataset& dataset, std::vector<std::string>& notes, const Outcome& outcome) override {
        auto sets = label_sets(cells_, notes);
        if (table_.has_nulls && positions_.contains("")) {
            sets[positions_.at("")].emplace();
        }
        std::vector<std::vector<std::size_t>> values(cells_.size());
        std::size_t empty_rows = 0;
        for (const std::size_t cell : rows_) {
            if (sets[cell]) {
                empty_rows += sets[cell]->empty() ? 1 : 0;
                values[cell].clear();
                for (const auto& item : *sets[cell]) {
                    values[cell].push_back(items_->add(item, [&] { return places_[cell]; }));
                }
            }
        }
        items_->settle(notes);
        if (empty_rows > 0) {
            notes.push_back(fmt::format("{} none of the labels.", counted(empty_rows, "row has", "rows have")));
        }
        const auto item_problems = items_->problems();
        std::vector<std::string> texts(cells_.size());
        std::vector<std::string> problems(cells_.size());
        std::set<std::string> known;
        for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
            problems[cell] = sets[cell] ? "" : places_[cell] + ' ' + missing_text();
            std::vector<std::string> labels;
            for (const std::size_t value : values[cell]) {
                labels.push_back(items_->values()[value].label);
                problems[cell] = problems[cell].empty() ? item_problems[value] : problems[cell];
            }
            if (problems[cell].empty()) {
                known.insert(labels.begin(), labels.end());
            }
            texts[cell] = set_text(std::move(labels));
        }
        dataset.known_labels = ordered_labels({known.begin(), known.end()});
        check_names(dataset.known_labels, rows_.size());
        std::ranges::for_each(rows_, [&](std::size_t cell) { outcome(texts[cell], problems[cell]); });
    }

private:
    std::string missing_text() const {
        return fmt::format("has no label in '{}', which is not the same as having none of them; fill it in", name_);
    }

    const Table& table_;
    std::size_t column_;
    std::string name_;
    ReadOptions options_;
    std::optional<LabelColumn> items_;
    /// The distinct cells, and where each first occurs.
    std::vector<std::string> cells_;
    std::vector<std::string> places_;
    std::unordered_map<std::string, std::size_t> positions_;
    /// For each row, the position of its cell.
    std::vector<std::size_t> rows_;
};

class IndicatorReader final : public LabelReader {
public:
    /// A blank means no only if the file has no explicit no, or if its column marks yes with crosses alone.
    IndicatorReader(Table& table, std::vector<std::size_t> columns)
        : table_(table), columns_(std::move(columns)), blank_is_no_(columns_.size()) {
        std::vector<bool> says_no(columns_.size());
        std::vector<bool> has_crosses(columns_.size());
        table.scan([&](const Row& row) {
            for (std::size_t index = 0; row.problem.empty() && index < columns_.size(); ++index) {
                const auto cell = stripped(row.cell(columns_[index]));
                says_no[index] = says_no[index] || (!cell.empty() && yes_or_no(cell) == false);
                has_crosses[index] = has_crosses[index] || cell == "x" || cell == "X";
            }
            return std::ranges::count(says_no, false) > 0;
        });
        const bool any_says_no = std::ranges::count(says_no, true) > 0;
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            blank_is_no_[index] = !any_says_no || (has_crosses[index] && !says_no[index]);
        }
    }

    bool holds_label(const Row& row) const override {
        return std::ranges::any_of(columns_, [&](std::size_t column) { return yes_or_no(row.cell(column)) == true; });
    }

    std::string add(const Row& row) override {
        std::vector<std::string> labels;
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            const auto column = columns_[index];
            if (const auto cell = stripped(row.cell(column));
                cell.empty() ? !blank_is_no_[index] : !yes_or_no(cell) && is_possible_marker(cell)) {
                return fmt::format("has no label in '{}', where other rows say yes or no; fill it in",
                                   table_.column_names[column]);
            }
            const auto tick = yes_or_no(row.cell(column));
            if (!tick) {
                return fmt::format("has {} in '{}', which is neither 1 nor 0; mend it", excerpt(row.cell(column)),
                                   table_.column_names[column]);
            }
            if (*tick) {
                labels.push_back(table_.column_names[column]);
            }
        }
        labels_.push_back(set_text(std::move(labels)));
        return {};
    }

    void settle(Dataset& dataset, std::vector<std::string>& /*notes*/, const Outcome& outcome) override {
        std::vector<std::string> names;
        std::ranges::transform(columns_, std::back_inserter(names), [&](auto own) { return table_.column_names[own]; });
        dataset.known_labels = ordered_labels(names);
        if (dataset.known_labels.size() < names.size()) {
            throw InputError("two of its label columns ({}) have one name; rename or leave out one", join(names));
        }
        check_names(names, labels_.size());
        dataset.indicator_columns = names;
        std::ranges::for_each(labels_, [&](std::string& label) { outcome(std::move(label), {}); });
    }

private:
    const Table& table_;
    std::vector<std::size_t> columns_;
    std::vector<bool> blank_is_no_;
    std::vector<std::string> labels_;
};

} // namespace

std::optional<bool> yes_or_no(std::string_view cell) {
    if (cell == "0" || cell == "1") {
        return cell == "1";
    }
    const auto word = ascii_lower(plain_spelling(stripped(cell)));
    const auto is_any_of = [&](double number, std::initializer_list<std::string_view> words) {
        return std::ranges::count(words, word) > 0 || parse_number(word) == number;
    };
    return is_any_of(1, {"true", "yes", "y", "x"})  ? std::optional(true)
           : is_any_of(0, {"", "false", "no", "n"}) ? std::optional(false)
                                                    : std::nullopt;
}

std::unique_ptr<LabelReader> read_sets(const Table& table, std::size_t column, const ReadOptions& options) {
    return std::make_unique<SetReader>(table, column, options);
}

std::unique_ptr<LabelReader> read_indicators(Table& table, std::vector<std::size_t> columns) {
    return std::make_unique<IndicatorReader>(table, std::move(columns));
}

} // namespace eigenscope::data
