#pragma once

#include "core/base/progress.hpp"
#include "core/data/dataset.hpp"
#include "core/data/settings.hpp"
#include "core/spec/task_traits.hpp"

#include <filesystem>

namespace eigenscope::data {

/// Whatever is left empty is guessed from the content, and the guess is noted.
struct ReadOptions {
    /// One column, or two for pairs: each a name, or a position from 1. "2+3" joins two columns with a space.
    std::vector<std::string> text;
    std::optional<std::string> label;
    /// The kind of task that the labels are read for. If it is empty, it is the default kind.
    std::string kind;
    /// For multi-label data, one column of 1 and 0 for each label. Used instead of `label`.
    std::vector<std::string> label_columns;
    /// Reads the texts alone, whatever labels the file has.
    bool ignore_labels = false;
    /// Columns to keep in `Dataset::columns` even if their values are long, such as one to group by.
    std::vector<std::string> keep;
    /// Leaves out and counts the rows that would otherwise be an error.
    bool skip_bad_rows = false;
    /// Whether a table's first row names its columns.
    std::optional<bool> header;
    /// Whether quotes enclose a table's cells, as in CSV, or are plain text, as in GLUE.
    std::optional<bool> quoted;
    /// The encoding of a text file, by any name that ICU knows.
    std::string encoding;
    /// The sheet of a workbook, as a name or a position from 1.
    std::string sheet;
    /// Values that mark a row as unlabelled, besides the usual ones such as "NA".
    std::vector<std::string> missing_labels;
    /// Values that are classes although they look like such markers.
    std::vector<std::string> kept_labels;
    /// Takes a cell such as "a|b" as one class.
    bool whole_labels = false;
    /// The decimal mark of scores: "point" or "comma". The other mark then separates thousands.
    std::string decimal;
    /// Whether the file only labels embeddings. Such a file needs no text, and may be a bare list.
    bool labels_only = false;
    /// The training file's columns. If this file has them, they are used instead of a guess.
    std::vector<std::string> usual_text;
    std::optional<std::string> usual_label;
    std::vector<std::string> usual_label_columns;

    /// Whether the options come from a study file, so that advice must name keys instead of flags.
    bool from_study = false;

    /// Returns the setting's flag, such as "--sheet", or its study key.
    std::string spelled(Setting setting) const { return std::string(from_study ? setting.key : setting.flag); }
    /// Returns the flag or study key that chooses a kind of task with the capability, such as "--kind regression".
    std::string spelled(spec::Capability capability) const;
    /// Returns advice such as "pass --header no" or "set header = false".
    std::string asking(const auto& setting) const { return (from_study ? "set " : "pass ") + spelled(setting); }

    bool kind_has(spec::Capability capability) const { return spec::traits_of(kind).has(capability); }

    bool operator==(const ReadOptions&) const = default;
};

/// Reads a file or a folder per class, in any format of docs/reference/data.md. A path may continue inside an archive:
/// "RTE.zip/RTE/train.tsv". Throws InputError with the file and line of what it cannot read or guess.
/// Notes are returned in the data set, not sent to `progress`.
Dataset read_dataset(const std::filesystem::path& path, const ReadOptions& options = {}, const Progress& progress = {});

/// Returns options for an evaluation file, so that its columns and labels mean what they do in the training file.
ReadOptions reading_beside(const Dataset& train, ReadOptions options);

/// What a form shows while the user chooses columns.
struct Preview {
    std::string format;
    /// The names are "1", "2" and so on if the file has no header.
    std::vector<std::string> column_names;
    /// The first rows, each with a cell for every column.
    std::vector<std::vector<std::string>> rows;
    /// The columns that `read_dataset` would use. They are empty if there is a `problem`.
    std::vector<std::string> text_columns;
    std::optional<std::string> label_column;
    /// Why the columns cannot be chosen without the user.
    std::string problem;
};

/// Throws InputError only if the file cannot be read as a table at all.
Preview preview_dataset(const std::filesystem::path& path, const ReadOptions& options = {}, std::size_t row_count = 20);

} // namespace eigenscope::data
