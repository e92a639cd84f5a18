// Presents a large text file as a table that reads the file again, part by part, at each scan.

#include "core/base/strings.hpp"
#include "core/data/formats/archive.hpp"
#include "core/data/formats/decoding.hpp"
#include "core/data/formats/dialect.hpp"
#include "core/data/limits.hpp"

#include <algorithm>

namespace eigenscope::data {
namespace {

constexpr std::size_t part_bytes = 4 * max_row_bytes;

/// Returns the end of the last line of `text` or, if that lies inside quotes, of a nearby line that does not.
std::size_t last_record_end(std::string_view text) {
    const auto last = text.rfind('\n');
    auto quotes = std::ranges::count(text.substr(0, last), '"');
    for (auto end = last; end > 0 && last - end <= max_row_bytes; quotes -= text[--end] == '"' ? 1 : 0) {
        if (text[end] == '\n' && quotes % 2 == 0) {
            return end + 1;
        }
    }
    return last + 1;
}

/// Reads a file in parts that are cut at line ends.
class Parts {
public:
    explicit Parts(const std::filesystem::path& path) : read_(read_in_blocks(path)) {}

    /// Returns an empty part at the end. A part without a line end holds a row that is refused as too long.
    std::string next() {
        while (read_ && held_.size() < part_bytes) {
            const auto block = read_();
            held_ += block;
            read_ = block.empty() ? nullptr : read_;
        }
        const auto size = read_ && held_.find('\n') != std::string::npos ? last_record_end(held_) : held_.size();
        auto part = held_.substr(0, size);
        held_.erase(0, size);
        return part;
    }

    bool at_end() const { return !read_; }

private:
    std::function<std::string()> read_;
    std::string held_;
};

/// Collects the records that contain a quote from the remaining parts, up to about the size of one part.
std::string quoted_records(Parts& parts) {
    std::string records;
    for (auto part = parts.next(); !part.empty() && records.size() < part_bytes; part = parts.next()) {
        for (auto quote = part.find('"'); quote != std::string::npos;) {
            const auto start = part.rfind('\n', quote) + 1;
            auto end = quote;
            for (bool inside = false; end < part.size() && (inside || part[end] != '\n'); ++end) {
                inside = inside != (part[end] == '"');
            }
            records.append(part, start, end + 1 - start);
            quote = part.find('"', end);
        }
    }
    return records;
}

/// Deciding whether quotes enclose cells needs the whole file, since the first quote may come late.
std::unique_ptr<Table> parse_start(const std::string& start, Parts& rest, ReadOptions options) {
    auto table = parse_table(start, options);
    const auto later = options.quoted || table->format == "CSV" || looks_like_json(start) ? "" : quoted_records(rest);
    if (later.empty()) {
        return table;
    }
    std::vector<std::string> unused;
    const auto layout =
        detect_layout(decode_text(start + later, choose_encoding(start, options, unused), options), options);
    options.quoted = layout.dialect.quoted;
    table = parse_table(start, options);
    for (const auto& note : layout.notes) {
        if (std::ranges::count(table->notes, note) == 0) {
            table->notes.push_back(note);
        }
    }
    return table;
}

std::unique_ptr<Table> open_start(const std::filesystem::path& path, const ReadOptions& options) {
    Parts parts(path);
    const auto start = parts.next();
    // Zero bytes mean a binary format or UTF-16, and neither can be cut at a line feed.
    if (parts.at_end() || start.find('\0') != std::string::npos || !start.ends_with('\n')) {
        return nullptr;
    }
    std::vector<std::string> unused;
    const auto encoding = choose_encoding(start, options, unused);
    auto table = parse_start(start, parts, options);
    const auto open_rest = [=]() -> NextLines {
        const auto rest = std::make_shared<Parts>(path);
        rest->next();
        return [=] { return decode_text(rest->next(), encoding, options); };
    };
    return table->continue_with(open_rest) ? std::move(table) : nullptr;
}

} // namespace

std::unique_ptr<Table> open_table_in_parts(const std::filesystem::path& path, const ReadOptions& options) {
    try {
        std::error_code absent;
        if (auto table = std::filesystem::is_regular_file(path, absent) ? open_start(path, options) : nullptr) {
            return table;
        }
    } catch (const InputError&) {
        // Some formats, such as a JSON list, cannot be cut. If the file is really bad, `open_table` reports it.
        return open_table(path, options);
    }
    return open_table(path, options);
}

} // namespace eigenscope::data
