#include "app/commands/commands.hpp"
#include "app/commands/read_options.hpp"
#include "app/terminal.hpp"
#include "core/base/audience.hpp"
#include "core/base/strings.hpp"
#include "core/data/retrieval/beir.hpp"
#include "core/hub/model.hpp"
#include "core/text/overview.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <memory>

namespace eigenscope::app {

namespace {

struct DataArguments {
    std::string file;
    data::ReadOptions reading;
    std::string model;
    std::size_t max_length = 128;
    std::string eval_file;
    bool rows = false;
};

text::Tokenizer tokenizer_with_notes(const std::string& model, const Progress& progress) {
    text::Tokenizer tokenizer(hub::resolve_model(model, hub::Need::tokenizer, progress).folder);
    for (const auto& note : tokenizer.notes()) {
        progress.note(note);
    }
    return tokenizer;
}

void print_examples(const data::Dataset& dataset) {
    constexpr std::size_t chunk_bytes = 1 << 16;
    std::string lines;
    for (const auto& example : dataset.examples) {
        nlohmann::ordered_json row{{"text", example.text}};
        if (example.text_pair) {
            row["text_pair"] = *example.text_pair;
        }
        if (example.label) {
            row["label"] = *example.label;
        }
        if (lines.append(row.dump()).append("\n").size() > chunk_bytes) {
            print(std::exchange(lines, {}));
        }
    }
    print(lines);
}

void print_summary(const DataArguments& arguments, const data::Dataset& dataset, const Progress& progress) {
    const auto eval =
        arguments.eval_file.empty()
            ? data::Dataset()
            : read_with_notes(arguments.eval_file, data::reading_beside(dataset, arguments.reading), progress);
    const auto tokenizer =
        arguments.model.empty() ? std::nullopt : std::optional(tokenizer_with_notes(arguments.model, progress));
    const auto overview = text::make_overview(dataset.examples, eval.examples, tokenizer ? &*tokenizer : nullptr,
                                              arguments.max_length, progress, dataset.kind);

    auto lines = text::overview_lines(overview);
    lines.insert(lines.begin(), {{"Format", dataset.format},
                                 {"Text", join(dataset.text_columns)},
                                 {"Label", dataset.label_column.value_or("none")}});
    if (arguments.reading.skip_bad_rows) {
        lines.emplace_back("Skipped", counted(dataset.skipped + eval.skipped, "bad row"));
    }
    for (const auto& [caption, value] : lines) {
        print(fmt::format("{:<{}}{}\n", caption, overview.eval ? 17 : 12, value));
    }
}

void show_retrieval(const DataArguments& arguments, const Progress& progress) {
    if (!arguments.eval_file.empty() || !arguments.model.empty()) {
        throw InputError("--eval and --model do not apply to queries and documents; leave them out");
    }
    const auto set = data::read_retrieval_set(arguments.file, arguments.reading, progress);
    note_guesses(arguments.file, set.notes, progress);
    if (!arguments.rows) {
        print(fmt::format("Format      {}\nKind        retrieval\n{}Queries     {}\nDocuments   {}\n", set.format,
                          set.text_columns.empty() ? "" : fmt::format("Text        {}\n", join(set.text_columns)),
                          set.queries.size(), set.documents.size()));
        return;
    }
    restrict_standard_output();
    for (const auto& query : set.queries) {
        for (const auto& [document, grade] : query.judgements) {
            if (grade != spec::Judgement::left_out) {
                const nlohmann::ordered_json row{
                    {"query", query.text}, {"document", set.documents.at(document)}, {"grade", grade}};
                print(row.dump() + '\n');
            }
        }
    }
}

/// Whether the summary would pass over a column of queries, or take the queries for classes.
bool passes_over_queries(const DataArguments& arguments, const data::Dataset& dataset) {
    const auto& reading = arguments.reading;
    return !arguments.rows && arguments.eval_file.empty() && arguments.model.empty() && reading.kind.empty() &&
           reading.text.empty() && !reading.label && dataset.label_column.value_or("query") == "query" &&
           !dataset.paired() && data::looks_like_retrieval(arguments.file, reading);
}

void show_data(const DataArguments& arguments) {
    const auto progress = terminal_progress();
    if (arguments.reading.kind == "retrieval" || data::find_beir_files(arguments.file)) {
        show_retrieval(arguments, progress);
        return;
    }
    const auto dataset = data::read_dataset(arguments.file, arguments.reading, progress);
    if (passes_over_queries(arguments, dataset)) {
        show_retrieval(arguments, progress);
        return;
    }
    note_guesses(arguments.file, dataset.notes, progress);
    if (arguments.rows) {
        restrict_standard_output();
        print_examples(dataset);
    } else {
        print_summary(arguments, dataset, progress);
    }
}

void tokenize_file(DataArguments arguments) {
    const auto progress = terminal_progress();
    // Tokenising needs no labels, so an ambiguous label column should not stop the command.
    arguments.reading.ignore_labels = !arguments.reading.label;
    const auto dataset = read_with_notes(arguments.file, arguments.reading, progress);
    const auto tokenizer = tokenizer_with_notes(arguments.model, progress);
    restrict_standard_output();
    tokenizer.encode_batches(dataset.examples, arguments.max_length, progress, [](std::span<spec::Tokens> batch) {
        std::string lines;
        for (const auto& tokens : batch) {
            fmt::format_to(std::back_inserter(lines), "{{\"input_ids\":[{}],\"token_type_ids\":[{}]}}\n",
                           fmt::join(tokens.ids, ","), fmt::join(tokens.type_ids, ","));
        }
        print(lines);
    });
}

CLI::App& add_text_command(CLI::App& program, const char* name, const char* description, DataArguments& arguments,
                           const std::vector<std::string>& kinds) {
    auto& command = *program.add_subcommand(name, description);
    command
        .add_option("FILE", arguments.file,
                    "A table of texts, a folder with a subfolder per class, or an archive of either")
        ->required();
    add_read_options(command, arguments.reading, kinds);
    command.add_option("--model", arguments.model,
                       "The model whose tokeniser to use, as a Hugging Face id or a folder");
    command
        .add_option("--max-length", arguments.max_length,
                    "The maximum number of tokens per row, including special tokens")
        ->capture_default_str()
        ->check(CLI::Range(1, 1'000'000));
    return command;
}

} // namespace

void add_data_commands(CLI::App& program) {
    const auto arguments = std::make_shared<DataArguments>();

    auto kinds = analysis::trained_kind_names();
    kinds.emplace_back("retrieval");
    auto& data = add_text_command(program, "data", "Summarise a data file, or print its rows as they are read",
                                  *arguments, kinds);
    auto* eval = data.add_option("--eval", arguments->eval_file,
                                 "An evaluation file to summarise too, and to check for rows that are also in FILE");
    data.add_flag("--rows", arguments->rows, "Print the rows as JSON Lines instead of a summary")->excludes(eval);
    data.callback([arguments] { show_data(*arguments); });

    auto& tokenize = add_text_command(program, "tokenize", "Print the token ids of each row of a data file", *arguments,
                                      analysis::trained_kind_names());
    tokenize.get_option("--model")->required();
    tokenize.callback([arguments] { tokenize_file(*arguments); });
}

} // namespace eigenscope::app
