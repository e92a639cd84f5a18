#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/labels/labels.hpp"
#include "core/data/limits.hpp"
#include "core/data/retrieval/pair_table.hpp"
#include "core/data/table.hpp"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/util/key_value_metadata.h>
#include <nlohmann/json.hpp>
#include <parquet/column_scanner.h>
#include <parquet/file_reader.h>

namespace eigenscope::data {

namespace {

struct Entry {
    /// Unset for null and NaN.
    std::optional<std::string> text;
    /// Whether the entry continues the list of the previous entry.
    bool continues = false;
    /// Parquet's definition level, which tells how much of a null's path is there.
    int definition = 0;
};

template <typename Type>
Entry next_value(parquet::Scanner& scanner) {
    typename Type::c_type value{};
    bool null = false;
    std::int16_t definition = 0;
    std::int16_t repetition = 0;
    if (!static_cast<parquet::TypedScanner<Type>&>(scanner).Next(&value, &definition, &repetition, &null)) {
        throw parquet::ParquetException("a column ends early");
    }
    Entry entry{.continues = repetition > 0, .definition = definition};
    if (null) {
        return entry;
    }
    if constexpr (std::is_same_v<Type, parquet::ByteArrayType>) {
        entry.text.emplace(reinterpret_cast<const char*>(value.ptr), value.len);
    } else if (auto text = fmt::format("{}", value); !text.ends_with("nan")) {
        entry.text = std::move(text);
    }
    return entry;
}

using ValueReader = Entry (*)(parquet::Scanner&);

/// Returns null for nested lists, decimals and other columns that can be neither text nor a label.
ValueReader reader_for(const parquet::ColumnDescriptor& column) {
    if (column.max_repetition_level() > 1 || column.logical_type()->is_decimal()) {
        return nullptr;
    }
    switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
        return next_value<parquet::BooleanType>;
    case parquet::Type::INT32:
        return next_value<parquet::Int32Type>;
    case parquet::Type::INT64:
        return next_value<parquet::Int64Type>;
    case parquet::Type::FLOAT:
        return next_value<parquet::FloatType>;
    case parquet::Type::DOUBLE:
        return next_value<parquet::DoubleType>;
    case parquet::Type::BYTE_ARRAY:
        return next_value<parquet::ByteArrayType>;
    default:
        return nullptr;
    }
}

/// The `datasets` library stores classes as integers, and their names in the file's metadata.
std::vector<std::string> stored_class_names(const parquet::FileMetaData& metadata, const std::string& column) {
    const auto& pairs = metadata.key_value_metadata();
    const auto info = nlohmann::json::parse(pairs ? pairs->Get("huggingface").ValueOr("") : "", nullptr, false);
    const auto feature = nlohmann::json::json_pointer("/info/features") / column;
    for (const auto& path : {feature / "names", feature / "feature" / "names", feature / 0 / "names"}) {
        try {
            return info.at(path).get<std::vector<std::string>>();
        } catch (const nlohmann::json::exception&) {
            continue;
        }
    }
    return {};
}

/// Only lists of labels or documents are read. Other lists, such as a text's tokens, would confuse the choice of
/// columns.
bool is_wanted_list(const std::string& name, const ReadOptions& options) {
    const auto key = name_key(name);
    const auto has_key = [&](const NameList& tier) { return std::ranges::count(tier, key) > 0; };
    if (options.kind_has(spec::Capability::documents)) {
        return names_documents(name) || std::ranges::count(options.text, key, name_key) > 0;
    }
    if (options.kind_has(spec::Capability::label_sets) && !options.label && key == "tags") {
        return true;
    }
    return options.label ? name_key(*options.label) == key : std::ranges::any_of(known_label_names(), has_key);
}

/// Reads one column of a row group, a row at a time. A list becomes JSON.
class ColumnCursor {
public:
    struct Column {
        int index;
        ValueReader read;
        bool is_list;
        std::vector<std::string> class_names;
    };

    ColumnCursor(const Column& column, parquet::RowGroupReader& group)
        : column_(column), scanner_(parquet::Scanner::Make(group.Column(column.index))) {}

    /// Returns nothing for null, and an empty string for an empty list.
    std::optional<std::string> next() {
        auto entry = ahead_ ? *std::exchange(ahead_, std::nullopt) : column_.read(*scanner_);
        if (!column_.is_list) {
            return named(std::move(entry.text));
        }
        const auto& leaf = *scanner_->descr();
        const int item_level = leaf.max_definition_level() - (leaf.schema_node()->is_optional() ? 1 : 0);
        if (entry.definition < item_level) {
            return entry.definition + 1 == item_level ? std::optional<std::string>("") : std::nullopt;
        }
        std::vector<std::string> items;
        for (std::size_t size = 0; size <= max_row_bytes; size += items.back().size()) {
            const auto item = named(entry.text);
            items.push_back(item ? quoted_text(*item) : "null");
            if (!scanner_->HasNext()) {
                break;
            }
            if (entry = column_.read(*scanner_); !entry.continues) {
                ahead_ = entry;
                break;
            }
        }
        return '[' + join(items) + ']';
    }

private:
    std::optional<std::string> named(std::optional<std::string> value) const {
        const auto number = column_.class_names.empty() || !value ? std::nullopt : parse_integer(*value);
        // -1 marks a missing label. If the class names are numbers, it could be mistaken for one of them.
        if (number == -1 && label_number(column_.class_names.front())) {
            return std::nullopt;
        }
        if (number >= 0 && number < std::ssize(column_.class_names)) {
            return column_.class_names[*number];
        }
        return value;
    }

    const Column& column_;
    std::shared_ptr<parquet::Scanner> scanner_;
    /// The next row's first entry, which is read ahead to find where a list ends.
    std::optional<Entry> ahead_;
};

class ParquetTable final : public Table {
public:
    ParquetTable(std::string bytes, const ReadOptions& options)
        : file_(parquet::ParquetFileReader::Open(
              std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes))))) {
        format = "Parquet";
        const auto metadata = file_->metadata();
        has_nulls = true;
        for (int group = 0; group < metadata->num_row_groups(); ++group) {
            most_rows += std::clamp<std::int64_t>(metadata->RowGroup(group)->num_rows(), 0, max_rows + 1);
        }
        if (std::cmp_greater(metadata->num_columns(), max_columns)) {
            throw InputError("it has {} columns, and the limit is {}", metadata->num_columns(), max_columns);
        }
        for (int index = 0; index < metadata->num_columns(); ++index) {
            const auto& column = *metadata->schema()->Column(index);
            const bool is_list = column.max_repetition_level() > 0;
            const auto name =
                repaired_utf8(is_list ? column.path()->ToDotVector().front() : column.path()->ToDotString());
            const auto read = reader_for(column);
            if (read == nullptr || (is_list && !is_wanted_list(name, options))) {
                notes.push_back(fmt::format("Left out the column '{}', which holds {}.", name,
                                            is_list ? "lists, as a multi-label one does" : "no plain text or numbers"));
                continue;
            }
            column_names.push_back(name);
            columns_.push_back({index, read, is_list, stored_class_names(*metadata, name)});
            if (!columns_.back().class_names.empty()) {
                notes.push_back(
                    fmt::format("The numbers in '{}' were replaced by the names that the file gives them.", name));
            }
        }
    }

    void scan(const RowVisitor& visit) override {
        Row row;
        bytes_read_ = 0;
        try {
            for (int group = 0; group < file_->metadata()->num_row_groups(); ++group) {
                if (!scan_group(*file_->RowGroup(group), row, visit)) {
                    return;
                }
            }
        } catch (const parquet::ParquetException& error) {
            throw InputError("the Parquet data is damaged after row {} ({})", row.position, error.what());
        }
    }

    std::string place_of(const Row& row) const override { return fmt::format("row {}", row.position); }

private:
    bool scan_group(parquet::RowGroupReader& group, Row& row, const RowVisitor& visit) {
        std::vector<ColumnCursor> cursors;
        cursors.reserve(columns_.size());
        for (const auto& column : columns_) {
            cursors.emplace_back(column, group);
        }
        std::vector<std::string> values(columns_.size());
        for (auto remaining = group.metadata()->num_rows(); remaining > 0; --remaining) {
            std::size_t size = 0;
            row.stated_empty.clear();
            for (std::size_t column = 0; column < columns_.size(); ++column) {
                auto value = cursors[column].next();
                if (value && value->empty()) {
                    row.stated_empty.push_back(column);
                }
                values[column] = std::move(value).value_or("");
                size += values[column].size() + 1;
            }
            // The file's own sizes do not count the repeats of a dictionary's values.
            bytes_read_ += size;
            if (bytes_read_ > max_file_bytes) {
                throw InputError("it unpacks to more than the limit of {}; use a part of it",
                                 bytes_text(max_file_bytes));
            }
            ++row.position;
            row.cells.assign(values.begin(), values.end());
            row.problem = size > max_row_bytes ? "is longer than the limit of " + bytes_text(max_row_bytes) : "";
            if (!visit(row)) {
                return false;
            }
        }
        return true;
    }

    std::unique_ptr<parquet::ParquetFileReader> file_;
    std::vector<ColumnCursor::Column> columns_;
    std::size_t bytes_read_ = 0;
};

} // namespace

std::unique_ptr<Table> make_parquet_table(std::string bytes, const ReadOptions& options) {
    try {
        return std::make_unique<ParquetTable>(std::move(bytes), options);
    } catch (const parquet::ParquetException& error) {
        throw InputError("the Parquet file is damaged or cut short ({})", error.what());
    }
}

} // namespace eigenscope::data
