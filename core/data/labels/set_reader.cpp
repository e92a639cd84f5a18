// Several labels a row: in one cell, or in a column each.

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_column.hpp"
#include "core/data/labels/label_lists.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/limits.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::data {
namespace {

void check_names(const std::vector<std::string>& names, std::size_t rows) {
    for (const auto& name : names) {
        if (name.find(spec::label_separator) != std::string::npos) {
            throw InputError("the label {} holds a '{}', which parts labels; rename it", excerpt(name),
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
        const auto [entry, added] = positions_.try_emplace(std::string(stripped(row.cell(column_))), cells_.size());
        if (added) {
            cells_.push_back(entry->first);
            places_.push_back(table_.place_of(row));
        }
        rows_.push_back(entry->second);
        return {};
    }

    void settle(Dataset& dataset, std::vector<std::string>& notes, const Outcome& outcome) override {
        const auto sets = label_sets(cells_, notes);
        std::vector<std::vector<std::size_t>> values(cells_.size());
        std::size_t empty_rows = 0;
        for (const std::size_t cell : rows_) {
            empty_rows += sets[cell].empty() ? 1 : 0;
            values[cell].clear();
            for (const auto& item : sets[cell]) {
                values[cell].push_back(items_->add(item, [&] { return places_[cell]; }));
            }
        }
        items_->settle(notes);
        if (empty_rows > 0) {
            notes.push_back(fmt::format("{} none of the labels.", counted(empty_rows, "row has", "rows have")));
        }
        std::ranges::transform(items_->values(), std::back_inserter(dataset.known_labels), &LabelColumn::Value::label);
        dataset.known_labels = ordered_labels(std::move(dataset.known_labels));
        check_names(dataset.known_labels, rows_.size());

        const auto problems = items_->problems();
        for (const std::size_t cell : rows_) {
            std::vector<std::string> labels;
            std::string problem;
            for (const std::size_t value : values[cell]) {
                labels.push_back(items_->values()[value].label);
                problem = problem.empty() ? problems[value] : problem;
            }
            outcome(set_text(std::move(labels)), problem);
        }
    }

private:
    const Table& table_;
    std::size_t column_;
    std::string name_;
    ReadOptions options_;
    std::optional<LabelColumn> items_;
    /// The distinct cells, and where each first stands.
    std::vector<std::string> cells_;
    std::vector<std::string> places_;
    std::unordered_map<std::string, std::size_t> positions_;
    /// For each row, the position of its cell.
    std::vector<std::size_t> rows_;
};

class TickReader final : public LabelReader {
public:
    TickReader(const Table& table, std::vector<std::size_t> columns) : table_(table), columns_(std::move(columns)) {}

    bool holds_label(const Row& row) const override {
        return std::ranges::any_of(columns_, [&](std::size_t column) { return tick_in(row.cell(column)) == true; });
    }

    std::string add(const Row& row) override {
        std::vector<std::string> labels;
        for (const std::size_t column : columns_) {
            const auto tick = tick_in(row.cell(column));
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
        std::ranges::for_each(labels_, [&](std::string& label) { outcome(std::move(label), {}); });
    }

private:
    const Table& table_;
    std::vector<std::size_t> columns_;
    std::vector<std::string> labels_;
};

} // namespace

std::optional<bool> tick_in(std::string_view cell) {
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

std::unique_ptr<LabelReader> read_ticks(const Table& table, std::vector<std::size_t> columns) {
    return std::make_unique<TickReader>(table, std::move(columns));
}

} // namespace eigenscope::data
