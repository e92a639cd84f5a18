#include "core/data/reader.hpp"

#include "core/base/strings.hpp"
#include "core/data/columns.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_column.hpp"

#include <algorithm>

namespace eigenscope::data {

namespace {

/// Longer values, such as parse trees, would cost more memory than the texts.
constexpr std::size_t max_short_value = 64;

class DatasetBuilder {
public:
    DatasetBuilder(Table& table, const ReadOptions& options)
        : table_(table), options_(options), choice_(choose_columns(table, options)),
          labels_(choice_.label ? label_name() : "", options) {
        if (choice_.label && !has_any_label()) {
            choice_.notes.push_back(fmt::format(
                "The column '{}' holds no labels, only blanks or markers such as -1 and NA.", label_name()));
            choice_.label.reset();
        }
    }

    Dataset build(const Progress& progress) {
        constexpr std::size_t rows_per_report = 16384;
        std::size_t seen = 0;
        table_.scan([&](const Row& row) {
            if (++seen % rows_per_report == 0) {
                progress.advance("Reading rows", seen, 0);
            }
            if (const auto problem = row.problem.empty() ? add(row) : row.problem; !problem.empty()) {
                reject(fmt::format("{} {}", table_.place_of(row), problem));
            }
            return true;
        });
        if (choice_.label) {
            settle_labels();
        }
        if (dataset_.examples.empty()) {
            throw InputError("none of its rows can be used: {}", first_problem_);
        }
        describe();
        return std::move(dataset_);
    }

private:
    const std::string& label_name() const { return table_.column_names[*choice_.label]; }

    /// Test sets have the column, with blanks or the -1 of the `datasets` library.
    bool has_any_label() {
        bool found = false;
        table_.scan([&](const Row& row) {
            const auto label = stripped(row.cell(*choice_.label));
            found = row.problem.empty() && !label.empty() && !labels_.may_be_missing(label);
            return !found;
        });
        return found;
    }

    void reject(const std::string& problem) {
        if (!options_.skip_bad_rows) {
            throw InputError("{}, or {}", problem, options_.asking(settings::skip_bad_rows));
        }
        if (dataset_.skipped++ == 0) {
            first_problem_ = problem;
        }
    }

    /// Returns the row's problem, if it has one.
    std::string add(const Row& row) {
        Example example;
        for (std::size_t index = 0; index < choice_.texts.size(); ++index) {
            auto& text = index == 0 ? example.text : example.text_pair.emplace();
            for (const auto column : choice_.texts[index]) {
                text.append(text.empty() || row.cell(column).empty() ? "" : " ").append(row.cell(column));
            }
            if (trimmed(text).empty()) {
                return fmt::format("has no text in '{}'; fill it in", text_column_names(table_, choice_)[index]);
            }
        }
        if (choice_.label) {
            example.label = stripped(row.cell(*choice_.label));
            if (example.label->empty()) {
                return fmt::format("has no label in '{}'; fill it in", label_name());
            }
        }
        if (!is_utf8(example.text) || !is_utf8(example.text_pair.value_or("")) ||
            !is_utf8(example.label.value_or(""))) {
            return "is not UTF-8, unlike other lines; save the whole file as UTF-8, name its encoding with " +
                   options_.spelled(settings::encoding);
        }
        if (example.label) {
            label_values_.push_back(labels_.add(*example.label, [&] { return table_.place_of(row); }));
        }
        keep_other_cells(row);
        dataset_.examples.push_back(std::move(example));
        return {};
    }

    /// A row whose cell marks a missing label is as bad as one whose cell is empty.
    void settle_labels() {
        labels_.settle(choice_.notes);
        std::vector<std::string> problems;
        for (const auto& value : labels_.values()) {
            const auto advice = value.label.empty() ? labels_.advice_on_marker(value) : "";
            problems.push_back(
                !value.label.empty()
                    ? ""
                    : fmt::format("{} has no label in '{}', as {} marks a missing one ({}){}{}; {}fill it in",
                                  value.place, label_name(), excerpt(value.cell), counted(value.rows, "row"),
                                  advice.empty() ? "" : ". ", advice, advice.empty() ? "" : "otherwise "));
        }
        for (std::size_t row = 0; row < label_values_.size(); ++row) {
            dataset_.examples[row].label = labels_.values()[label_values_[row]].label;
            if (const auto& problem = problems[label_values_[row]]; !problem.empty()) {
                reject(problem);
            }
        }
        const auto keep_labelled = [&](auto& by_row) {
            std::erase_if(by_row,
                          [&](const auto& item) { return !problems[label_values_[&item - by_row.data()]].empty(); });
        };
        keep_labelled(dataset_.examples);
        for (auto& values : others_) {
            if (values) {
                keep_labelled(*values);
            }
        }
    }

    bool is_chosen(std::size_t column) const {
        return column == choice_.label || std::ranges::count(choice_.texts, std::vector{column}) > 0;
    }

    bool is_kept(std::size_t column) const { return std::ranges::count(choice_.kept, column) > 0; }

    void keep_other_cells(const Row& row) {
        for (auto column = others_.size(); column < table_.column_names.size(); ++column) {
            others_.emplace_back();
            if (is_kept(column) || !is_chosen(column)) {
                others_.back().emplace(dataset_.examples.size());
            }
        }
        for (std::size_t column = 0; column < others_.size(); ++column) {
            auto& values = others_[column];
            if (values && row.cell(column).size() > max_short_value && !is_kept(column)) {
                values.reset();
            } else if (values) {
                values->push_back(repaired_utf8(stripped(row.cell(column))));
            }
        }
    }

    void describe() {
        dataset_.format = table_.format;
        dataset_.text_columns = text_column_names(table_, choice_);
        dataset_.notes = table_.notes;
        dataset_.notes.insert(dataset_.notes.end(), choice_.notes.begin(), choice_.notes.end());
        if (choice_.label) {
            dataset_.label_column = label_name();
        }
        for (std::size_t column = 0; column < others_.size(); ++column) {
            if (others_[column]) {
                dataset_.columns.try_emplace(table_.column_names[column], std::move(*others_[column]));
            }
        }
        // A column that was asked for is found under the name that was used, whatever the file's spelling.
        for (std::size_t index = 0; index < choice_.kept.size(); ++index) {
            dataset_.columns.try_emplace(options_.keep[index],
                                         dataset_.columns[table_.column_names[choice_.kept[index]]]);
        }
        if (dataset_.skipped > 0) {
            dataset_.notes.push_back(fmt::format("Skipped {}. The first: {}.", counted(dataset_.skipped, "bad row"),
                                                 first_problem_.substr(0, first_problem_.rfind(';'))));
        }
    }

    Table& table_;
    const ReadOptions& options_;
    ColumnChoice choice_;
    LabelColumn labels_;
    /// For each example, the position of its cell among the values of `labels_`.
    std::vector<std::size_t> label_values_;
    Dataset dataset_;
    /// By column; nothing for those that are not kept.
    std::vector<std::optional<std::vector<std::string>>> others_;
    std::string first_problem_;
};

Preview preview_table(Table& table, const ReadOptions& options, std::size_t row_count) {
    Preview preview{.format = table.format};
    try {
        const auto choice = choose_columns(table, options);
        preview.text_columns = text_column_names(table, choice);
        if (choice.label) {
            preview.label_column = table.column_names[*choice.label];
        }
    } catch (const InputError& error) {
        preview.problem = error.what();
    }
    table.scan([&](const Row& row) {
        if (row.problem.empty() && preview.rows.size() < row_count) {
            std::ranges::transform(row.cells, std::back_inserter(preview.rows.emplace_back()), repaired_utf8);
        }
        return preview.rows.size() < row_count;
    });
    preview.column_names = table.column_names;
    for (auto& row : preview.rows) {
        row.resize(preview.column_names.size());
    }
    return preview;
}

/// From the start of a large file, if that is enough to choose the columns.
std::optional<Preview> preview_start(const std::filesystem::path& path, const ReadOptions& options,
                                     std::size_t row_count) {
    try {
        const auto table = open_table_start(path, options);
        auto preview = table ? preview_table(*table, options, row_count) : Preview();
        return preview.label_column ? std::optional(std::move(preview)) : std::nullopt;
    } catch (const InputError&) {
        // JSON, for one, cannot be cut anywhere.
        return std::nullopt;
    }
}

} // namespace

Dataset read_table(Table& table, const ReadOptions& options, const Progress& progress) {
    try {
        return DatasetBuilder(table, options).build(progress);
    } catch (const InputError& error) {
        throw InputError("{}{}{}", error.what(), table.source_advice.empty() ? "" : ". ", table.source_advice);
    }
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options, const Progress& progress) {
    return naming_the_file(path, [&] { return read_table(*open_table(path, options), options, progress); });
}

Preview preview_dataset(const std::filesystem::path& path, const ReadOptions& options, std::size_t row_count) {
    if (auto preview = preview_start(path, options, row_count)) {
        return *preview;
    }
    return naming_the_file(path, [&] { return preview_table(*open_table(path, options), options, row_count); });
}

} // namespace eigenscope::data
