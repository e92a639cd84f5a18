// Recognises a file's format from its content.
#include "core/base/strings.hpp"
#include "core/data/formats/decoding.hpp"
#include "core/data/formats/npy.hpp"
#include "core/data/formats/workbook.hpp"
#include "core/data/table.hpp"

namespace eigenscope::data {

namespace {

/// Refuses what people get by mistake when they mean to download or export a table.
void refuse_lookalikes(std::string_view text) {
    if (text.starts_with("version https://git-lfs")) {
        throw InputError("it is a Git LFS pointer, not the data itself; run `git lfs pull`");
    }
    const auto start = ascii_lower(trimmed(text).substr(0, 14));
    if (start == "<!doctype html" || start.starts_with("<?xml")) {
        throw InputError("it is a web page or XML, not a table; download the raw file, or convert it to CSV");
    }
}

/// Whether the text is one flat list, such as "[0, 1, 1]". Outside a label file, that is more likely a text.
bool is_one_list(std::string_view text) {
    return trimmed(text).starts_with('[') && text.find(']') == text.find_last_not_of(" \t\r\n");
}

/// Empties the lines that wrap the data. Their line ends stay, so that messages give the file's own line numbers.
void unwrap(std::string& text, std::vector<std::string>& notes) {
    if (const auto closing = text.starts_with("```") ? text.rfind("\n```") : std::string::npos;
        closing != std::string::npos && trimmed(std::string_view(text).substr(closing)) == "```") {
        text.erase(closing + 1).erase(0, text.find('\n'));
        notes.emplace_back("Left out the Markdown fence around the data.");
    }
    // Removes Excel's delimiter hint, such as "sep=;".
    if (text.starts_with("sep=") && text.find('\n') == 5) {
        text.erase(0, 5);
    }
    std::string_view rest = text;
    std::size_t comments = 0;
    for (; (rest.starts_with("//") || rest.starts_with("# ")) && rest.find('\n') != std::string_view::npos;
         ++comments) {
        rest.remove_prefix(rest.find('\n') + 1);
    }
    if (comments > 0 && looks_like_json(rest)) {
        text.replace(0, text.size() - rest.size(), comments, '\n');
        notes.push_back(fmt::format("Left out {} above the JSON.", counted(comments, "comment line")));
    }
}

} // namespace

std::unique_ptr<Table> parse_table(std::string bytes, const ReadOptions& options) {
    if (bytes.starts_with("PAR1\x15")) {
        return make_parquet_table(std::move(bytes), options);
    }
    if (bytes.starts_with("\xD0\xCF\x11\xE0")) {
        return make_workbook_table(*open_xls(bytes), options);
    }
    if (options.labels_only && bytes.starts_with(npy_magic)) {
        return make_npy_table(bytes);
    }
    std::vector<std::string> notes;
    const auto encoding = choose_encoding(bytes, options, notes);
    const auto guess = notes.empty() ? "" : notes.front();
    auto text = decode_text(std::move(bytes), encoding, options);
    refuse_lookalikes(text);
    unwrap(text, notes);
    auto table = looks_like_json(text) || (options.labels_only && is_one_list(text))
                     ? make_json_table(std::move(text))
                     : make_delimited_table(std::move(text), options);
    table->source_advice = guess;
    table->notes.insert(table->notes.begin(), notes.begin(), notes.end());
    return table;
}

} // namespace eigenscope::data
