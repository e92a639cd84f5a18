#pragma once

#include "core/data/reader.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

/// The flags of every command that reads text. `options` must outlive the parsing.
inline void add_read_options(CLI::App& command, data::ReadOptions& options) {
    const auto add_switch = [&](const char* flag, const std::string& on, const std::string& off,
                                std::optional<bool>& setting, const char* help) {
        command
            .add_option_function<std::string>(
                flag, [&setting, on](const auto& value) { setting = value == on; }, help)
            ->check(CLI::IsMember({on, off}));
    };
    command.add_option("--text", options.text, "The text's column, by name or position; twice for pairs, A+B to join")
        ->type_name("COLUMN")
        ->allow_extra_args(false);
    auto* label = command.add_option("--label", options.label, "The label's column")->type_name("COLUMN");
    command.add_flag("--no-labels", options.ignore_labels, "Read the texts alone")->excludes(label);
    add_switch("--header", "yes", "no", options.header, "Whether a table's first row names its columns");
    add_switch("--quotes", "csv", "plain", options.quoted, "Whether quotes enclose a table's cells or are plain text");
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
