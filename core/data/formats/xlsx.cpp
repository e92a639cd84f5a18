// libarchive and Expat do the reading. FreeXL 2.0 would not do: it drops the inline strings that pandas and openpyxl
// write, all but the last run of a formatted text, and the texts that formulas give.
#include "core/base/strings.hpp"
#include "core/data/formats/archive.hpp"
#include "core/data/formats/workbook.hpp"

#include <expat.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace eigenscope::data {

namespace {

/// Removes the XML namespace prefix.
std::string_view local_name(std::string_view name) {
    return name.substr(name.find(':') + 1);
}

/// Walks through an XML document, and gathers the text of its values: the elements v and t.
class XmlWalk {
public:
    std::function<void(std::string_view element)> on_start;
    std::function<void(std::string_view element)> on_end;
    std::string text;

    /// Returns an attribute of the element that has just started, or an empty string if it is absent.
    std::string attribute(std::string_view name) const {
        for (const auto* pair = attributes_; *pair != nullptr; pair += 2) {
            if (local_name(*pair) == name) {
                return pair[1];
            }
        }
        return {};
    }

    void run(std::string_view document) {
        const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr),
                                                                                  XML_ParserFree);
        XML_SetUserData(parser.get(), this);
        XML_SetElementHandler(
            parser.get(),
            [](void* self, const char* name, const char** attributes) {
                static_cast<XmlWalk*>(self)->cross(local_name(name), attributes);
            },
            [](void* self, const char* name) { static_cast<XmlWalk*>(self)->cross(local_name(name), nullptr); });
        XML_SetCharacterDataHandler(parser.get(), [](void* self, const char* bytes, int size) {
            auto& walk = *static_cast<XmlWalk*>(self);
            walk.text.append(bytes, walk.in_value_ && !walk.in_reading_aid_ ? size : 0);
        });
        do {
            const auto piece = document.substr(0, 1 << 20);
            document.remove_prefix(piece.size());
            const auto status = XML_Parse(parser.get(), piece.data(), static_cast<int>(piece.size()), document.empty());
            if (failure_) {
                std::rethrow_exception(failure_);
            }
            if (status != XML_STATUS_OK) {
                throw InputError("the workbook is damaged ({})", XML_ErrorString(XML_GetErrorCode(parser.get())));
            }
        } while (!document.empty());
    }

private:
    /// `attributes` is null at an element's end.
    void cross(std::string_view element, const char** attributes) {
        attributes_ = attributes;
        in_value_ = attributes != nullptr && (element == "v" || element == "t");
        // Japanese workbooks keep a text's pronunciation beside it.
        in_reading_aid_ = element == "rPh" ? attributes != nullptr : in_reading_aid_;
        try {
            if (const auto& handler = attributes != nullptr ? on_start : on_end; handler && !failure_) {
                handler(element);
            }
        } catch (...) {
            // An exception must not unwind through Expat's C frames.
            failure_ = std::current_exception();
        }
    }

    const char** attributes_ = nullptr;
    bool in_value_ = false;
    bool in_reading_aid_ = false;
    std::exception_ptr failure_;
};

/// Decodes escapes such as "_x000D_", which Excel writes for characters that XML cannot hold.
std::string unescaped(std::string_view text) {
    constexpr std::size_t escape_size = 7;
    std::string result;
    std::size_t copied = 0;
    for (auto at = text.find("_x"); at != std::string::npos && at + escape_size <= text.size();
         at = text.find("_x", std::max(at + 1, copied))) {
        std::uint16_t code = 0;
        const char* end = &text[at + escape_size - 1];
        if (*end == '_' && std::from_chars(&text[at + 2], end, code, 16).ptr == end && code != 0) {
            std::array<utf8proc_uint8_t, 4> bytes{};
            const auto size = utf8proc_encode_char(code, bytes.data());
            result.append(text, copied, at - copied).append(reinterpret_cast<const char*>(bytes.data()), size);
            copied = at + escape_size;
        }
    }
    return result.append(text, copied);
}

/// Returns the column, counted from 0, of a cell reference such as "AB12".
std::size_t column_of(std::string_view reference) {
    std::size_t column = 0;
    for (const char letter : reference.substr(0, std::min<std::size_t>(reference.find_first_of("0123456789"), 3))) {
        column = 26 * column + (letter & 31);
    }
    return column - 1;
}

class Xlsx final : public Workbook {
public:
    Xlsx(std::string_view bytes, const std::vector<std::string>& paths) : bytes_(bytes), paths_(paths) {
        std::map<std::string, std::string> targets;
        std::string shared_path;
        XmlWalk walk;
        walk.on_start = [&](std::string_view element) {
            if (element == "Relationship") {
                const auto target = walk.attribute("Target");
                const auto& path = targets[walk.attribute("Id")] =
                    target.starts_with('/') ? target.substr(1) : "xl/" + target;
                shared_path = walk.attribute("Type").ends_with("/sharedStrings") ? path : shared_path;
            } else if (element == "sheet") {
                sheets.push_back({walk.attribute("name"), walk.attribute("state").ends_with("idden")});
                sheet_paths_.push_back(targets[walk.attribute("id")]);
            } else if (element == "si") {
                walk.text.clear();
            }
        };
        walk.on_end = [&](std::string_view element) {
            if (element == "si") {
                shared_.push_back(unescaped(walk.text));
            }
        };
        walk.run(part("xl/_rels/workbook.xml.rels"));
        walk.run(part("xl/workbook.xml"));
        // openpyxl names this part even where it writes none.
        if (std::ranges::count(paths_, shared_path) > 0) {
            walk.run(part(shared_path));
        }
    }

    void read(std::size_t sheet, const CellVisitor& visit) const override {
        // A row or cell may omit its position, and then follows the previous one.
        std::size_t next_row = 0;
        std::size_t next_column = 0;
        std::string type;
        XmlWalk walk;
        walk.on_start = [&](std::string_view element) {
            if (element == "row") {
                next_row = std::max<std::int64_t>(parse_integer(walk.attribute("r")).value_or(next_row + 1), 1);
                next_column = 0;
            } else if (element == "c") {
                const auto reference = walk.attribute("r");
                next_column = (reference.empty() ? next_column : column_of(reference)) + 1;
                type = walk.attribute("t");
                walk.text.clear();
            }
        };
        walk.on_end = [&](std::string_view element) {
            if (element == "c" && !walk.text.empty()) {
                visit(next_row - 1, next_column - 1, value_text(type, walk.text));
            }
        };
        walk.run(part(sheet_paths_[sheet]));
    }

private:
    std::string part(const std::string& path) const {
        if (std::ranges::count(paths_, path) == 0) {
            throw InputError("the workbook is damaged (it lacks its part '{}')", path);
        }
        return std::move(read_archive(bytes_, {path}).front());
    }

    std::string value_text(const std::string& type, const std::string& stored) const {
        if (type == "s") {
            const auto index = parse_integer(stored).value_or(-1);
            if (index < 0 || index >= std::ssize(shared_)) {
                throw InputError("the workbook is damaged (a cell names a text that it lacks)");
            }
            return shared_[index];
        }
        if (type == "b") {
            return stored == "0" ? "FALSE" : "TRUE";
        }
        // Excel stores 17 digits, and shows the fewest that give the number.
        const auto number = type.empty() || type == "n" ? parse_number(stored) : std::nullopt;
        return number ? fmt::format("{}", *number) : unescaped(stored);
    }

    std::string_view bytes_;
    std::vector<std::string> paths_;
    std::vector<std::string> sheet_paths_;
    std::vector<std::string> shared_;
};

} // namespace

std::unique_ptr<Workbook> open_xlsx(std::string_view bytes, const std::vector<std::string>& paths) {
    return std::make_unique<Xlsx>(bytes, paths);
}

} // namespace eigenscope::data
