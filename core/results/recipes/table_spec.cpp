#include "core/results/recipes/table_spec.hpp"

#include "core/base/files.hpp"
#include "core/results/recipes/spec_json.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace eigenscope::results {
namespace {

std::filesystem::path table_spec_path(const store::Workspace& workspace, const std::string& study,
                                      const std::string& table) {
    return workspace.path() / "tables" / store::file_name_for(study) / (store::file_name_for(table) + ".json");
}

/// The positions in `all` of the names in `wanted`, in the order of `wanted`. An empty `wanted` gives every position.
std::vector<std::size_t> chosen_among(const std::vector<std::string>& all, const std::vector<std::string>& wanted) {
    std::vector<std::size_t> positions(wanted.empty() ? all.size() : 0);
    std::iota(positions.begin(), positions.end(), 0);
    for (const std::string& name : wanted) {
        for (std::size_t position = 0; position < all.size(); ++position) {
            if (all[position] == name && std::ranges::count(positions, position) == 0) {
                positions.push_back(position);
            }
        }
    }
    return positions;
}

Table transposed(Table table) {
    const auto shared = table.shared_labels().size();
    Table turned = table;
    turned.title = table.heading();
    turned.columns = {""};
    turned.label_columns = 1;
    turned.rows.clear();
    for (const auto& row : table.rows) {
        std::vector<std::string> words;
        std::ranges::transform(std::span(row).subspan(shared, table.label_columns - shared), std::back_inserter(words),
                               &Cell::words);
        turned.columns.push_back(join(words));
    }
    for (std::size_t column = table.label_columns; column < table.columns.size(); ++column) {
        auto& row = turned.rows.emplace_back(1, Cell{.words = table.columns[column]});
        std::ranges::transform(table.rows, std::back_inserter(row), [&](const auto& own) { return own[column]; });
    }
    return turned;
}

} // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableSpec, study, table, columns, rows, digits, labels, transposed,
                                                width, caption)

std::string row_key(const Table& table, const std::vector<Cell>& row) {
    std::vector<std::string> words(table.label_columns);
    std::ranges::transform(std::span(row).first(words.size()), words.begin(), &Cell::words);
    return join(words, " | ");
}

Table arranged(const Table& table, const TableSpec& spec) {
    std::vector<std::string> keys(table.rows.size());
    std::ranges::transform(table.rows, keys.begin(), [&](const auto& row) { return row_key(table, row); });
    auto columns = chosen_among(table.columns, spec.columns);
    const auto results =
        std::ranges::stable_partition(columns, [&](std::size_t column) { return column < table.label_columns; });
    const auto renamed = [&](const std::string& words) {
        return spec.labels.contains(words) ? spec.labels.at(words) : words;
    };

    Table result{.name = table.name,
                 .title = renamed(table.title),
                 .caption = spec.caption.value_or(table.caption),
                 .label_columns = columns.size() - results.size(),

                 .width = spec.width};
    std::ranges::transform(columns, std::back_inserter(result.columns),
                           [&](std::size_t column) { return renamed(table.columns[column]); });
    for (const std::size_t row : chosen_among(keys, spec.rows)) {
        auto& cells = result.rows.emplace_back();
        for (const std::size_t column : columns) {
            Cell& cell = cells.emplace_back(table.rows[row][column]);
            cell.words = renamed(cell.words);
            cell.decimals = cell.decimals > 0 ? spec.digits.value_or(cell.decimals) : 0;
        }
    }
    return spec.transposed ? transposed(std::move(result)) : result;
}

void save_table_spec(const store::Workspace& workspace, const TableSpec& spec) {
    SpecJson json{{"format_version", store::format_version}};
    json.update(SpecJson(spec));
    write_file(table_spec_path(workspace, spec.study, spec.table), json.dump(2) + '\n');
}

std::optional<TableSpec> saved_table_spec(const store::Workspace& workspace, const std::string& study,
                                          const std::string& table) {
    const auto path = table_spec_path(workspace, study, table);
    if (!std::filesystem::exists(path)) {
        return std::nullopt;
    }
    try {
        SpecJson json = SpecJson::parse(read_file(path));
        store::check_version(json.value("format_version", store::format_version), path.filename());
        json.erase("format_version");
        refuse_unknown_keys(json, TableSpec());
        auto spec = json.get<TableSpec>();
        if (spec.digits.value_or(0) < 0 || spec.digits.value_or(0) > 9 ||
            (!spec.width.empty() && spec.width != "column" && spec.width != "page")) {
            throw InputError(R"(digits must be from 0 to 9, and width "column", "page" or empty)");
        }
        return spec;
    } catch (const std::exception& error) {
        throw InputError("cannot use the saved table {}: {}", path.string(), error.what());
    }
}

} // namespace eigenscope::results
