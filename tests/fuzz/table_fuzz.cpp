#include "core/data/formats/encoding.hpp"
#include "core/data/table.hpp"
#include "tests/fuzz/target.hpp"

namespace eigenscope::fuzz {

using namespace std::string_literals;

std::vector<std::string> seeds() {
    return {
        "index\tsentence1\tsentence2\tlabel\n0\t\"A\" cat\tA dog \"ran\tyes\n1\tNo é\tSo\tYes \n",
        "My title,,\r\n\r\ntext,label,\r\n\"a, \"\"b\"\"\r\nc\",1.0,\r\nplain words,0,\r\n",
        "\xEF\xBB\xBF\"text\"\t\"label\"\n\"one\ttwo\"\t\"a\"\n\"three\nfour\"\t\"b\"\n",
        "\xFF\xFEt\0e\0x\0t\0;\0l\0a\0b\0e\0l\0\n\0a\0=\xD8\0\xDE;\0b\0\n\0"s,
        "words, kind\ncaf\xE9 au lait, a\nthe tea, b\nsome milk, a\nany water, b\n",
        "s1|1|one cat\ns2|0|two dogs\ns1|1|red hen\ns2|0|old cow\n",
        "__label__a one cat\n__label__b two dogs\n__label__a red hen\n",
        R"({"text": "a \u00e9\"", "label": 1, "m": {"x": NaN}}
{"text": "b", "label": true, "l": [1]})",
        "[\n{\"text\": \"a\", \"label\": \"x\"},\n{\"text\": \"b\", \"label\": -Infinity},\n]",
        R"({"0": {"text_a": "a", "text_b": "b", "label": "x"}, "1": {"text_a": "c", "text_b": "d", "label": "y"}})",
        R"({"text": {"0": "a", "1": "b"}, "label": [0, 1]})",
        R"({"version": 2, "data": [{"text": "a", "label": "x"}]})",
        R"([["one cat", 1], ["two dogs", 0]])",
    };
}

void consume(const std::string& bytes) {
    const data::ReadOptions options{.skip_bad_rows = true};
    const auto dataset = data::read_table(*data::parse_table(bytes, options), options);
    for (const auto& example : dataset.examples) {
        if (example.text.empty() || !data::is_utf8(example.text) || example.label.has_value() != dataset.labelled() ||
            example.text_pair.has_value() != dataset.paired()) {
            throw std::logic_error("an example breaks the promises of dataset.hpp");
        }
    }
    for (const auto& [name, values] : dataset.columns) {
        if (values.size() != dataset.examples.size() || !data::is_utf8(name)) {
            throw std::logic_error("a column breaks the promises of dataset.hpp");
        }
    }
    for (const auto& note : dataset.notes) {
        if (!data::is_utf8(note)) {
            throw std::logic_error("a note is not UTF-8");
        }
    }
}

} // namespace eigenscope::fuzz
