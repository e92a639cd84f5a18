#include "core/base/files.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/formats/workbook.hpp"

#include <fcntl.h>
#include <freexl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace eigenscope::data {

namespace {

void check(int status) {
    if (status != FREEXL_OK) {
        throw InputError("it is a damaged or encrypted workbook, or another of Office's files (FreeXL's error {}); "
                         "save it as .xlsx without a password",
                         status);
    }
}

std::string cell_text(const FreeXL_CellValue& cell) {
    switch (cell.type) {
    case FREEXL_CELL_NULL:
        return "";
    case FREEXL_CELL_INT:
        return std::to_string(cell.value.int_value);
    case FREEXL_CELL_DOUBLE:
        return fmt::format("{}", cell.value.double_value);
    default:
        return cell.value.text_value != nullptr ? cell.value.text_value : "";
    }
}

class Xls final : public Workbook {
public:
    explicit Xls(std::string_view bytes) {
        // FreeXL opens only paths, and the bytes may come from an archive or a pipe.
        const int memory = ::memfd_create("workbook", MFD_CLOEXEC);
        const auto path = fmt::format("/proc/self/fd/{}", memory);
        const std::unique_ptr<const int, void (*)(const int*)> closer(&memory, [](const int* file) { ::close(*file); });
        FileHandle(path, O_WRONLY).write(bytes);
        const void* opened = nullptr;
        const int status = freexl_open(path.c_str(), &opened);
        handle_.reset(opened);
        check(status);
        unsigned protection = 0;
        check(freexl_get_info(opened, FREEXL_BIFF_PASSWORD, &protection));
        check(protection == FREEXL_BIFF_OBFUSCATED ? FREEXL_BIFF_OBFUSCATED : FREEXL_OK);
        unsigned count = 0;
        check(freexl_get_worksheets_count(opened, &count));
        for (unsigned sheet = 0; sheet < count; ++sheet) {
            const char* name = nullptr;
            check(freexl_get_worksheet_name(opened, sheet, &name));
            sheets.push_back({repaired_utf8(name != nullptr ? name : "")});
        }
    }

    void read(std::size_t sheet, const CellVisitor& visit) const override {
        unsigned rows = 0;
        unsigned short columns = 0;
        check(freexl_select_active_worksheet(handle_.get(), sheet));
        check(freexl_worksheet_dimensions(handle_.get(), &rows, &columns));
        for (unsigned row = 0; row < rows && columns > 0; ++row) {
            for (unsigned short column = 0; column < columns; ++column) {
                FreeXL_CellValue cell{};
                check(freexl_get_cell_value(handle_.get(), row, column, &cell));
                visit(row, column, cell_text(cell));
            }
        }
    }

private:
    std::unique_ptr<const void, decltype(&freexl_close)> handle_{nullptr, freexl_close};
};

} // namespace

std::unique_ptr<Workbook> open_xls(std::string_view bytes) {
    return std::make_unique<Xls>(bytes);
}

} // namespace eigenscope::data
