#include "app/reference_tables.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/evaluation/evaluation.hpp"
#include "core/results/query/quantities.hpp"
#include "core/spec/bias.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/storage.hpp"
#include "core/spec/training.hpp"
#include "core/study/file/key_help.hpp"

#include <CLI/CLI.hpp>

#include <ranges>

namespace eigenscope::app {
namespace {

using Cells = std::vector<std::string>;

std::string markdown_row(const Cells& cells) {
    std::string row = "|";
    for (const auto& cell : cells) {
        row += (cell.empty() ? "" : ' ' + join(split(cell, '|'), "\\|")) + " |";
    }
    return row + '\n';
}

std::string markdown_table(const Cells& headings, const std::string& rows) {
    return markdown_row(headings) + '|' + join(Cells(headings.size(), "---"), "|") + "|\n" + rows;
}

std::string as_code(const std::string& text) {
    return text.empty() ? "" : '`' + text + '`';
}

std::string code_list(Cells items) {
    std::ranges::transform(items, items.begin(), as_code);
    return join(items);
}

std::string key_rows(study::KeyTable table) {
    std::string rows;
    for (const auto& key : study::described_keys(table)) {
        rows += markdown_row({as_code(key.name), key.by_default, key.help + '.'});
    }
    return rows;
}

std::string parameter_rows(const std::vector<spec::Parameter>& parameters) {
    std::string rows;
    for (const auto& parameter : parameters) {
        Cells grid;
        std::ranges::transform(parameter.paper_grid, std::back_inserter(grid), spec::value_text);
        rows += markdown_row(
            {as_code(parameter.name),
             parameter.default_value == spec::Value() ? "" : as_code(spec::value_text(parameter.default_value)),
             parameter.help + '.' +
                 (parameter.choices.empty() ? "" : " Values: " + code_list(parameter.choices) + '.') +
                 (grid.empty() ? "" : " The paper's grid is " + join(grid) + '.')});
    }
    return rows;
}

std::string key_table(const std::string& rows) {
    return markdown_table({"Key", "Default", "Meaning"}, rows);
}

std::string method_sections() {
    Cells sections;
    for (const auto& method : spec::methods()) {
        auto text = fmt::format("### {}\n\n{}: {}.\n", method.title, as_code(method.name), method.summary);
        Cells defaults;
        for (const auto* values : {&method.training, &method.rates}) {
            for (const auto& [key, value] : *values) {
                defaults.push_back(key + " = " + spec::value_text(value));
            }
        }
        if (!defaults.empty()) {
            text += "It defaults to " + code_list(defaults) + ".\n";
        }
        const auto rows = parameter_rows(method.parameters({}));
        sections.push_back(rows.empty() ? text : text + '\n' + key_table(rows));
    }
    return join(sections, "\n");
}

/// The meaning with the number that ends the name written as k, so that gm_5 and gm_10 have the same one.
std::string general_meaning(const results::Quantity& quantity) {
    auto meaning = quantity.meaning;
    const auto ending = split(quantity.name, '_').back();
    if (const auto found = meaning.find(' ' + ending + ' '); parse_integer(ending) && found != std::string::npos) {
        meaning.replace(found + 1, ending.size(), "k");
    }
    return meaning;
}

/// Consecutive quantities with the same meaning share a row.
std::string quantity_table() {
    constexpr std::array arrows{" ↑", " ↓", ""};
    const auto& all = results::quantities();
    std::string rows;
    for (auto quantity = all.begin(); quantity != all.end();) {
        const auto meaning = general_meaning(*quantity);
        Cells names;
        Cells titles;
        for (; quantity != all.end() && general_meaning(*quantity) == meaning; ++quantity) {
            names.push_back(as_code(quantity->name));
            titles.push_back(quantity->title + arrows.at(static_cast<std::size_t>(quantity->better)));
        }
        rows += markdown_row({join(names), join(titles), meaning});
    }
    return markdown_table({"Name", "Title", "Meaning"}, rows);
}

std::string evaluation_table() {
    std::string rows;
    for (const auto& declared : evaluation::evaluations()) {
        auto meaning = declared.meaning;
        for (const auto& quantity : declared.quantities) {
            meaning += fmt::format("<br>{}: {}", as_code(quantity.name), quantity.meaning);
        }
        rows += markdown_row({as_code(declared.name), as_code(declared.value_names), meaning});
    }
    return markdown_table({"Evaluation", "Names of its values", "Meaning"}, rows);
}

/// An empty group hides a command or an option from the help.
std::vector<const CLI::App*> documented_commands(const CLI::App& program) {
    return program.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::vector<const CLI::Option*> documented_options(const CLI::App& command) {
    return command.get_options(
        [&](const CLI::Option* option) { return !option->get_group().empty() && option != command.get_help_ptr(); });
}

std::string option_row(const CLI::Option& option) {
    // CLI11 shows a set of allowed values only in the type's name, as "TEXT:{a,b}".
    const auto type = option.get_type_name();
    const auto set = type.find(":{");
    const auto values = set == std::string::npos ? "" : ' ' + type.substr(set + 1);
    const auto usual = option.get_default_str();
    return markdown_row({as_code(option.get_name() + values),
                         option.get_description() + (usual.empty() ? "" : " (default: " + usual + ')') + '.'});
}

/// The options that several commands share get a table of their own, and `--help` explains the others.
std::string command_tables(const CLI::App& program) {
    constexpr int least_to_share = 3;
    std::map<std::string, int> uses;
    for (const auto* command : documented_commands(program)) {
        for (const auto* option : documented_options(*command)) {
            uses[option_row(*option)] += option->get_positional() ? 0 : 1;
        }
    }
    std::string rows;
    for (const auto* command : documented_commands(program)) {
        std::string usage = command->get_name();
        Cells optional;
        for (const auto* option : documented_options(*command)) {
            if (option->get_required()) {
                usage += ' ' + option->get_name() + (option->get_positional() ? "" : " …");
            } else if (option->get_positional()) {
                usage += " [" + option->get_name() + ']';
            } else {
                optional.push_back(option->get_name());
            }
        }
        rows += markdown_row({as_code(usage), command->get_description() + '.', code_list(optional)});
    }
    std::string shared_rows;
    for (const auto& [row, count] : uses) {
        shared_rows += count < least_to_share ? "" : row;
    }
    return markdown_table({"Command", "What it does", "Options"}, rows) + "\n### Shared options\n\n" +
           markdown_table({"Option", "Meaning"}, shared_rows);
}

} // namespace

std::string reference_table(const std::string& name, const CLI::App& program) {
    using enum study::KeyTable;
    const std::map<std::string, std::string> tables = {
        {"top-level", key_table(key_rows(top_level))},
        {"task", key_table(key_rows(task))},
        {"reading", key_table(key_rows(reading))},
        {"split", key_table(key_rows(further_split))},
        {"training", key_table(parameter_rows(spec::training_parameters({})))},
        {"method", key_table(key_rows(method))},
        {"import", key_table(key_rows(imported_run))},
        {"bias", key_table(parameter_rows(spec::bias_parameters()))},
        {"storage", key_table(parameter_rows(spec::storage_parameters()) + key_rows(storage))},
        {"slurm", key_table(key_rows(slurm))},
        {"methods", method_sections()},
        {"quantities", quantity_table()},
        {"evaluations", evaluation_table()},
        {"commands", command_tables(program)}};
    if (!tables.contains(name)) {
        const auto names = std::views::keys(tables);
        throw InputError("{}", unknown_name_message("table", name, {names.begin(), names.end()}));
    }
    return tables.at(name);
}

} // namespace eigenscope::app
