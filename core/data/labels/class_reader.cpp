#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_column.hpp"
#include "core/data/labels/label_reader.hpp"

namespace eigenscope::data {
namespace {

class ClassReader final : public LabelReader {
public:
    ClassReader(const Table& table, std::size_t column, const ReadOptions& options)
        : table_(table), column_(column), cells_(table.column_names[column], options) {}

    bool holds_label(const Row& row) const override {
        const auto cell = stripped(row.cell(column_));
        return !cell.empty() && !cells_.may_be_missing(cell);
    }

    std::string add(const Row& row) override {
        const auto cell = stripped(row.cell(column_));
        if (cell.empty()) {
            return fmt::format("has no label in '{}'; fill it in", table_.column_names[column_]);
        }
        values_.push_back(cells_.add(cell, [&] { return table_.place_of(row); }));
        return {};
    }

    void settle(Dataset& /*dataset*/, std::vector<std::string>& notes, const Outcome& outcome) override {
        cells_.settle(notes);
        const auto problems = cells_.problems();
        for (const std::size_t value : values_) {
            outcome(cells_.values()[value].label, problems[value]);
        }
    }

private:
    const Table& table_;
    std::size_t column_;
    LabelColumn cells_;
    /// For each row, the position of its cell among those of `cells_`.
    std::vector<std::size_t> values_;
};

} // namespace

std::unique_ptr<LabelReader> read_classes(const Table& table, std::size_t column, const ReadOptions& options) {
    return std::make_unique<ClassReader>(table, column, options);
}

} // namespace eigenscope::data
