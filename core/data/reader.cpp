#include "core/data/reader.hpp"

#include "core/base/strings.hpp"
#include "core/data/columns.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/label_reader.hpp"
#include "core/data/limits.hpp"
#include "core/data/tasks/label_format.hpp"

#include <algorithm>
#include <utility>

namespace eigenscope::data {

namespace {

/// Longer values, such as parse trees, would cost more memory than the texts.
constexpr std::size_t max_short_value = 64;

std::unique_ptr<LabelReader> label_reader(Table& table, const ColumnChoice& choice, const ReadOptions& options) {
    if (!choice.label) {
        return choice.indicators.empty() ? nullptr : read_indicators(table, choice.indicators);
    }
    return label_format(options.kind).reader(table, *choice.label, options);
}

class DatasetBuilder {
public:
    DatasetBuilder(Table& table, const ReadOptions& options)
        : table_(table), options_(options), choice_(choose_columns(table, options)),
          labels_(label_reader(table, choice_, options)), bad_rows_(options) {
        if (labels_ && !has_any_label()) {
            choice_.notes.push_back(
                fmt::format("The column '{}' holds no labels, only blanks or markers such as -1 and NA.",
                            *label_column_name(table_, choice_)));
            choice_.label.reset();
            choice_.indicators.clear();
            labels_.reset();
        }
    }

    Dataset build(const Progress& progress) {
        constexpr std::size_t rows_per_report = 16384;
        std::size_t seen = 0;
        std::string first_problem;
        dataset_.examples.reserve(table_.most_rows);
        table_.scan([&](const Row& row) {
            if (++seen % rows_per_report == 0) {
                progress.advance("Reading rows", seen, 0);
            }
            if (const auto problem = add(row); !problem.empty() && first_problem.empty()) {
                first_problem = fmt::format("{} {}", table_.place_of(row), problem);
            }
            // Skipping is advised only once it is known to leave a row.
            if (!first_problem.empty() && (options_.skip_bad_rows || !dataset_.examples.empty())) {
                bad_rows_.reject(std::exchange(first_problem, {}));
            }
            return true;
        });
        if (!first_problem.empty()) {
            throw InputError("none of its rows can be used: {}", first_problem);
        }
        if (labels_) {
            settle_labels();
        }
        describe();
        return std::move(dataset_);
    }

private:
    /// A test set may have a label column that holds only blanks, or the -1 of the `datasets` library.
    bool has_any_label() {
        bool found = false;
        table_.scan([&](const Row& row) {
            found = row.problem.empty() && labels_->holds_label(row);
            return !found;
        });
        return found;
    }

    /// Returns the row's problem, if it has one.
    std::string add(const Row& row) {
        Example example;
        auto problem = read_texts(table_, choice_, options_, row, example);
        problem = problem.empty() && labels_ ? labels_->add(row) : problem;
        if (problem.empty()) {
            keep_other_cells(row);
            dataset_.examples.push_back(std::move(example));
        }
        return problem;
    }

    /// A row whose cell marks a missing label is as bad as one whose cell is empty.
    void settle_labels() {
        std::vector<bool> bad;
        labels_->settle(dataset_, choice_.notes, [&](std::string label, const std::string& problem) {
            dataset_.examples[bad.size()].label = std::move(label);
            bad.push_back(!problem.empty());
            if (bad.back()) {
                bad_rows_.reject(problem);
            }
        });
        const auto keep_labelled = [&](auto& by_row) {
            std::erase_if(by_row, [&](const auto& item) -> bool { return bad[&item - by_row.data()]; });
        };
        keep_labelled(dataset_.examples);
        for (auto& values : others_) {
            if (values) {
                keep_labelled(*values);
            }
        }
    }

    bool is_chosen(std::size_t column) const {
        return column == choice_.label || std::ranges::count(choice_.indicators, column) > 0 ||
               std::ranges::count(choice_.texts, std::vector{column}) > 0;
    }

    bool is_kept(std::size_t column) const { return std::ranges::count(choice_.kept, column) > 0; }

    void keep_other_cells(const Row& row) {
        for (auto column = others_.size(); column < table_.column_names.size(); ++column) {
            others_.emplace_back();
            if (is_kept(column) || !is_chosen(column)) {
                others_.back().emplace(dataset_.examples.size());
            }
        }
        std::size_t side_cells = 0;
        for (std::size_t column = 0; column < others_.size(); ++column) {
            auto& values = others_[column];
            const bool is_optional = values && !is_kept(column);
            const bool is_long = is_optional && row.cell(column).size() > max_short_value;
            side_cells += is_optional && !is_long ? values->size() + 1 : 0;
            if (is_long) {
                values.reset();
            } else if (is_optional && side_cells > max_side_cells) {
                values.reset();
                ++columns_left_out_;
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
        bad_rows_.report(dataset_.examples.size(), dataset_.notes);
        if (columns_left_out_ > 0) {
            dataset_.notes.push_back(fmt::format("Left out the last {} beside the texts and labels, to save memory.",
                                                 counted(columns_left_out_, "column")));
        }
        dataset_.skipped = bad_rows_.count();
        dataset_.label_column = label_column_name(table_, choice_);
        dataset_.kind = options_.kind;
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
    }

    Table& table_;
    const ReadOptions& options_;
    ColumnChoice choice_;
    /// Null if the table has no labels.
    std::unique_ptr<LabelReader> labels_;
    BadRows bad_rows_;
    Dataset dataset_;
    /// The values of each extra column; unset for columns that are not kept.
    std::vector<std::optional<std::vector<std::string>>> others_;
    std::size_t columns_left_out_ = 0;
};

Preview preview_table(Table& table, const ReadOptions& options, std::size_t row_count) {
    check_row_count(table);
    Preview preview{.format = table.format};
    try {
        const auto choice = choose_columns(table, options);
        preview.text_columns = text_column_names(table, choice);
        preview.label_column = label_column_name(table, choice);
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

/// Previews a large file from its start alone, if that is enough to choose the columns.
std::optional<Preview> preview_start(const std::filesystem::path& path, const ReadOptions& options,
                                     std::size_t row_count) {
    try {
        const auto table = open_table_start(path, options);
        auto preview = table ? preview_table(*table, options, row_count) : Preview();
        return preview.label_column ? std::optional(std::move(preview)) : std::nullopt;
    } catch (const InputError&) {
        // Some formats, such as JSON, cannot be parsed from their start alone.
        return std::nullopt;
    }
}

} // namespace

std::string ReadOptions::spelled(spec::Capability capability) const {
    const auto& name = spec::first_kind_with(capability).name;
    return from_study ? fmt::format(R"(kind = "{}")", name) : "--kind " + name;
}

Dataset read_table(Table& table, const ReadOptions& options, const Progress& progress) {
    check_row_count(table);
    try {
        return DatasetBuilder(table, options).build(progress);
    } catch (const InputError& error) {
        throw InputError("{}{}{}", error.what(), table.source_advice.empty() ? "" : ". ", table.source_advice);
    }
}

Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options, const Progress& progress) {
    return naming_the_file(path, [&] { return read_table(*open_table(path, options), options, progress); });
}

ReadOptions reading_beside(const Dataset& train, ReadOptions options) {
    options.usual_text = train.text_columns;
    options.usual_label = train.label_column;
    options.usual_label_columns = train.indicator_columns;
    std::ranges::copy(label_format(train.kind).real_labels(train), std::back_inserter(options.kept_labels));
    return options;
}

Preview preview_dataset(const std::filesystem::path& path, const ReadOptions& options, std::size_t row_count) {
    if (auto preview = preview_start(path, options, row_count)) {
        return *preview;
    }
    return naming_the_file(path, [&] { return preview_table(*open_table(path, options), options, row_count); });
}

} // namespace eigenscope::data
