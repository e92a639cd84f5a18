#pragma once

#include "core/data/table.hpp"

namespace eigenscope::data {

/// An Excel workbook. Errors are InputErrors that do not name the file.
class Workbook {
public:
    /// Rows and columns count from 0, and cells come in reading order.
    using CellVisitor = std::function<void(std::size_t row, std::size_t column, std::string_view text)>;

    struct Sheet {
        std::string name;
        bool hidden = false;
    };

    virtual ~Workbook() = default;

    /// Visits the stored values, ignoring number formats. A formula gives its last computed result.
    virtual void read(std::size_t sheet, const CellVisitor& visit) const = 0;

    std::vector<Sheet> sheets;
};

/// `bytes` must outlive the workbook. `paths` lists the members of its zip archive.
std::unique_ptr<Workbook> open_xlsx(std::string_view bytes, const std::vector<std::string>& paths);

/// Opens a workbook in the format of Excel 97 to 2003.
std::unique_ptr<Workbook> open_xls(std::string_view bytes);

/// Makes a table of the sheet that `options` names, or else of the first visible sheet that is not empty.
std::unique_ptr<Table> make_workbook_table(const Workbook& workbook, const ReadOptions& options);

} // namespace eigenscope::data
