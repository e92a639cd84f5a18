#pragma once

#include "core/analysis/tasks/task_kind.hpp"
#include "core/data/reader.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

/// The flags that say how a file is laid out. `options` must outlive the parsing.
inline void add_format_options(CLI::App& command, data::ReadOptions& options) {
    const auto add_switch = [&](const char* flag, const std::string& on, const std::string& off,
                                std::optional<bool>& setting, const char* help) {
        command
            .add_option_function<std::string>(
                flag, [&setting, on](const auto& value) { setting = value == on; }, help)
            ->check(CLI::IsMember({on, off}));
    };
    add_switch("--header", "yes", "no", options.header,
               "Whether a table's first row names its columns (default: guessed)");
    add_switch("--quotes", "csv", "plain", options.quoted,
               "Whether quotes enclose a table's cells, as in CSV, or are plain text (default: guessed)");
    command.add_option("--encoding", options.encoding, "The encoding of a text file, such as windows-1252");
    command.add_option("--sheet", options.sheet,
                       "The sheet to read from an Excel workbook, by name or by position from 1");
}

/// The flags of every command that reads labels.
inline void add_label_options(CLI::App& command, data::ReadOptions& options) {
    command.add_option("--label", options.label, "The column that holds the labels, by name or by position from 1")
        ->type_name("COLUMN");
    add_format_options(command, options);
    for (auto* repeated :
         {command.add_option("--missing-label", options.missing_labels,
                             "A label value that marks a row as unlabelled; may be repeated"),
          command.add_option("--keep-label", options.kept_labels,
                             "A real class, such as NA, that would otherwise be read as a missing label; may be "
                             "repeated")}) {
        repeated->type_name("VALUE")->allow_extra_args(false);
    }
    command.add_flag("--whole-labels", options.whole_labels,
                     "Read a cell such as a|b as one class, and not as several labels");
}

inline void add_text_options(CLI::App& command, data::ReadOptions& options) {
    command
        .add_option("--text", options.text,
                    "The column that holds the texts, by name or by position from 1; give it twice for text pairs, "
                    "or write A+B to join two columns")
        ->type_name("COLUMN")
        ->allow_extra_args(false);
    command.add_flag("--skip-bad-rows", options.skip_bad_rows,
                     "Skip and count the rows that cannot be read, instead of stopping with an error");
}

/// The flags of every command that reads texts with their labels.
inline void add_read_options(CLI::App& command, data::ReadOptions& options,
                             const std::vector<std::string>& kinds = analysis::trained_kind_names()) {
    add_text_options(command, options);
    add_label_options(command, options);
    command
        .add_option("--kind", options.kind,
                    "The kind of task: whether each label is a class, a number or a set of classes")
        ->check(CLI::IsMember(kinds));
    command
        .add_option("--label-column", options.label_columns,
                    "With --kind multi-label, a column of 1s and 0s for one label; repeat it for each label")
        ->type_name("COLUMN")
        ->allow_extra_args(false);
    command
        .add_option("--decimal", options.decimal,
                    "The decimal mark of numeric labels; the other mark then separates thousands")
        ->check(CLI::IsMember({"point", "comma"}));
    command.add_flag("--no-labels", options.ignore_labels, "Read only the texts, and ignore any labels")
        ->excludes("--label");
}

inline void note_guesses(const std::string& file, const std::vector<std::string>& notes, const Progress& progress) {
    for (const auto& note : notes) {
        progress.note(fmt::format("{}: {}", std::filesystem::path(file).filename().string(), note));
    }
}

/// Reads the file, and tells the user of every guess.
inline data::Dataset read_with_notes(const std::string& file, const data::ReadOptions& options,
                                     const Progress& progress) {
    auto dataset = data::read_dataset(file, options, progress);
    note_guesses(file, dataset.notes, progress);
    return dataset;
}

} // namespace eigenscope::app
