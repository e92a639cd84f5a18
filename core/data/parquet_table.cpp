#include "core/base/strings.hpp"
#include "core/data/encoding.hpp"
#include "core/data/limits.hpp"
#include "core/data/table.hpp"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/util/key_value_metadata.h>
#include <nlohmann/json.hpp>
#include <parquet/column_scanner.h>
#include <parquet/file_reader.h>

namespace eigenscope::data {

namespace {

/// The next value as text; empty for null.
template <typename Type>
std::string next_value(parquet::Scanner& scanner) {
    typename Type::c_type value{};
    bool null = false;
    if (!static_cast<parquet::TypedScanner<Type>&>(scanner).NextValue(&value, &null)) {
        throw parquet::ParquetException("a column ends early");
    }
    if constexpr (std::is_same_v<Type, parquet::ByteArrayType>) {
        return null ? "" : std::string(reinterpret_cast<const char*>(value.ptr), value.len);
    } else {
        auto text = null ? "" : fmt::format("{}", value);
        return text == "nan" ? "" : text;
    }
}

using ValueReader = std::string (*)(parquet::Scanner&);

/// Null for lists, decimals and other columns that are neither text nor a label.
ValueReader reader_for(const parquet::ColumnDescriptor& column) {
    if (column.max_repetition_level() > 0 || column.logical_type()->is_decimal()) {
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
    const auto path = nlohmann::json::json_pointer("/info/features") / column / "names";
    try {
        return info.at(path).get<std::vector<std::string>>();
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

class ParquetTable final : public Table {
public:
    explicit ParquetTable(std::string bytes)
        : file_(parquet::ParquetFileReader::Open(
              std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes))))) {
        format = "Parquet";
        const auto metadata = file_->metadata();
        if (std::cmp_greater(metadata->num_columns(), max_columns)) {
            throw InputError("it has {} columns, and the limit is {}", metadata->num_columns(), max_columns);
        }
        for (int index = 0; index < metadata->num_columns(); ++index) {
            const auto& column = *metadata->schema()->Column(index);
            const auto name = repaired_utf8(column.path()->ToDotString());
            const auto read = reader_for(column);
            if (read == nullptr) {
                notes.push_back(fmt::format("Left out the column '{}', which holds no plain text or numbers.", name));
                continue;
            }
            column_names.push_back(name);
            columns_.push_back({.index = index, .read = read, .class_names = stored_class_names(*metadata, name)});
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
    struct Column {
        int index;
        ValueReader read;
        std::vector<std::string> class_names;

        std::string next(parquet::Scanner& scanner) const {
            auto value = read(scanner);
            const auto number = class_names.empty() ? std::nullopt : parse_integer(value);
            return number && *number >= 0 && *number < std::ssize(class_names) ? class_names[*number] : value;
        }
    };

    bool scan_group(parquet::RowGroupReader& group, Row& row, const RowVisitor& visit) {
        std::vector<std::shared_ptr<parquet::Scanner>> scanners;
        scanners.reserve(columns_.size());
        for (const auto& column : columns_) {
            scanners.push_back(parquet::Scanner::Make(group.Column(column.index)));
        }
        std::vector<std::string> values(columns_.size());
        for (auto remaining = group.metadata()->num_rows(); remaining > 0; --remaining) {
            std::size_t size = 0;
            for (std::size_t column = 0; column < columns_.size(); ++column) {
                values[column] = columns_[column].next(*scanners[column]);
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
    std::vector<Column> columns_;
    std::size_t bytes_read_ = 0;
};

} // namespace

std::unique_ptr<Table> make_parquet_table(std::string bytes) {
    try {
        return std::make_unique<ParquetTable>(std::move(bytes));
    } catch (const parquet::ParquetException& error) {
        throw InputError("the Parquet file is damaged or cut short ({})", error.what());
    }
}

} // namespace eigenscope::data
