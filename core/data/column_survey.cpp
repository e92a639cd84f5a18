#include "core/data/column_survey.hpp"

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"

#include <algorithm>

namespace eigenscope::data {

const ColumnProfile& ColumnSurvey::profile(std::size_t column) {
    if (profiles_.empty()) {
        table_.scan([&](const Row& row) {
            profiles_.resize(table_.column_names.size());
            rows_ += row.problem.empty() ? 1 : 0;
            for (std::size_t index = 0; row.problem.empty() && index < profiles_.size(); ++index) {
                profiles_[index].add(stripped(row.cell(index)));
            }
            return true;
        });
    }
    return profiles_[column];
}

Columns ColumnSurvey::free_columns(const std::function<bool(std::size_t)>& test) const {
    Columns columns;
    for (std::size_t column = 0; column < table_.column_names.size(); ++column) {
        if (column != choice_.label && std::ranges::count(choice_.indicators, column) == 0 && !is_text(column) &&
            test(column)) {
            columns.push_back(column);
        }
    }
    return columns;
}

Columns ColumnSurvey::named_any_of(const NameList& keys) const {
    return free_columns([&](auto column) { return std::ranges::count(keys, name_key(name(column))) > 0; });
}

bool ColumnSurvey::is_text(std::size_t column) const {
    return std::ranges::any_of(choice_.texts, [&](const auto& parts) { return std::ranges::count(parts, column) > 0; });
}

std::string ColumnSurvey::listed(const Columns& columns, std::string_view separator) const {
    std::vector<std::string> names;
    for (const auto column : columns) {
        const bool shared = std::ranges::count(table_.column_names, name(column)) > 1;
        names.push_back(!table_.named ? "column " + name(column)
                        : shared      ? fmt::format("'{}' (column {})", name(column), column + 1)
                                      : fmt::format("'{}'", name(column)));
    }
    return join(names, separator);
}

} // namespace eigenscope::data
