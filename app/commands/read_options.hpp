#pragma once

#include "core/data/reader.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

/// The flags of every command that reads labels. `options` must outlive the parsing.
inline void add_label_options(CLI::App& command, data::ReadOptions& options) {
    const auto add_switch = [&](const char* flag, const std::string& on, const std::string& off,
                                std::optional<bool>& setting, const char* help) {
        command
            .add_option_function<std::string>(
                flag, [&setting, on](const auto& value) { setting = value == on; }, help)
            ->check(CLI::IsMember({on, off}));
    };
    command.add_option("--label", options.label, "The label's column")->type_name("COLUMN");
    add_switch("--header", "yes", "no", options.header, "Whether a table's first row names its columns");
    add_switch("--quotes", "csv", "plain", options.quoted, "Whether quotes enclose a table's cells or are plain text");
    command.add_option("--encoding", options.encoding, "A text file's encoding, such as windows-1252");
    command.add_option("--sheet", options.sheet, "A workbook's sheet, by name or position");
    for (auto* repeated :
         {command.add_option("--missing-label", options.missing_labels, "A value that marks a row as unlabelled"),
          command.add_option("--keep-label", options.kept_labels,
                             "A class that looks like such a marker, such as NA")}) {
        repeated->type_name("VALUE")->allow_extra_args(false);
    }
    command.add_flag("--whole-labels", options.whole_labels, "Take a cell such as a|b as one class");
}

/// The flags of every command that reads text.
inline void add_read_options(CLI::App& command, data::ReadOptions& options) {
    command.add_option("--text", options.text, "The text's column, by name or position; twice for pairs, A+B to join")
        ->type_name("COLUMN")
        ->allow_extra_args(false);
    add_label_options(command, options);
    command.add_flag("--no-labels", options.ignore_labels, "Read the texts alone")->excludes("--label");
    command.add_flag("--skip-bad-rows", options.skip_bad_rows, "Leave out and count the rows that cannot be read");
}

/// Reads the file, and tells the user of every guess.
inline data::Dataset read_with_notes(const std::string& file, const data::ReadOptions& options,
                                     const Progress& progress) {
    auto dataset = data::read_dataset(file, options, progress);
    for (const auto& note : dataset.notes) {
        progress.note(fmt::format("{}: {}", std::filesystem::path(file).filename().string(), note));
    }
    return dataset;
}

} // namespace eigenscope::app
