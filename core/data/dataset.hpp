#pragma once

#include "core/spec/labels.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::data {

/// One row. Texts are UTF-8 and otherwise exactly as the file has them.
struct Example {
    std::string text;
    std::optional<std::string> text_pair;
    /// Either every example of a data set has a label, or none has. A set of labels is formatted by `set_text`.
    std::optional<std::string> label;

    bool operator==(const Example&) const = default;
};

struct Dataset {
    /// The examples are in file order.
    std::vector<Example> examples;
    /// The file's other short columns (ids, genres, HANS's heuristics) by name, one value for each example.
    std::map<std::string, std::vector<std::string>> columns;
    /// The format as shown to the user, such as "TSV" or "JSON Lines in gzip".
    std::string format;
    /// One name, or two for pairs.
    std::vector<std::string> text_columns;
    /// The label column's name, or the indicator columns' names joined by commas.
    std::optional<std::string> label_column;
    /// The names of the indicator columns, if the file has one column for each label.
    std::vector<std::string> indicator_columns;
    /// The kind of task that the labels were read for, as in `ReadOptions`.
    std::string kind;
    /// Every label that the sets are made of, or the name of the kind's single output. It is empty for classes.
    std::vector<std::string> known_labels;
    /// Every guess and every change that the reader made, as sentences to show to the user.
    std::vector<std::string> notes;
    /// Bad rows that were left out because `ReadOptions::skip_bad_rows` allowed it.
    std::size_t skipped = 0;

    bool labelled() const { return label_column.has_value(); }
    bool paired() const { return text_columns.size() == 2; }
};

} // namespace eigenscope::data
