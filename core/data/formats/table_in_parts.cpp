// A large text file as a table that reads it again, part by part, at each scan.

#include "core/base/strings.hpp"
#include "core/data/formats/archive.hpp"
#include "core/data/formats/decoding.hpp"
#include "core/data/limits.hpp"
#include "core/data/table.hpp"

namespace eigenscope::data {
namespace {

constexpr std::size_t part_bytes = 4 * max_row_bytes;

/// A file's bytes, cut at line ends.
class Parts {
public:
    explicit Parts(const std::filesystem::path& path) : read_(read_in_blocks(path)) {}

    /// Empty at the end. A part without a line end holds a row that is refused for its length.
    std::string next() {
        while (read_ && held_.size() < part_bytes) {
            const auto block = read_();
            held_ += block;
            read_ = block.empty() ? nullptr : read_;
        }
        const auto size = read_ && held_.find('\n') != std::string::npos ? held_.rfind('\n') + 1 : held_.size();
        auto part = held_.substr(0, size);
        held_.erase(0, size);
        return part;
    }

    bool at_end() const { return !read_; }

private:
    std::function<std::string()> read_;
    std::string held_;
};

std::unique_ptr<Table> open_start(const std::filesystem::path& path, const ReadOptions& options) {
    Parts parts(path);
    auto start = parts.next();
    // Zero bytes mean a binary format or UTF-16, and neither can be cut at a line feed.
    if (parts.at_end() || start.find('\0') != std::string::npos || !start.ends_with('\n')) {
        return nullptr;
    }
    std::vector<std::string> unused;
    const auto encoding = choose_encoding(start, options, unused);
    auto table = parse_table(std::move(start), options);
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
        // A JSON list, for one, cannot be cut anywhere. A true fault shows again below.
        return open_table(path, options);
    }
    return open_table(path, options);
}

} // namespace eigenscope::data
