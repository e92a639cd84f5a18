#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/strings.hpp"

#include <CLI/CLI.hpp>

#include <memory>

namespace eigenscope::app {
namespace {

/// Pairs of a completion and its description.
using Candidates = std::vector<std::pair<std::string, std::string>>;

/// CLI11 shows a set of allowed values only in the type's name, as "TEXT:{a,b}".
Candidates values_of(const CLI::Option& option) {
    const auto type = option.get_type_name();
    Candidates values;
    if (const auto open = type.find('{'); open != std::string::npos) {
        for (const auto& value : split(type.substr(open + 1, type.find('}') - open - 1), ',')) {
            values.emplace_back(value, "");
        }
    }
    return values;
}

Candidates candidates_for(const CLI::App& command, const std::string& previous, const std::string& word) {
    if (const auto* option = previous.starts_with("--") ? command.get_option_no_throw(previous) : nullptr;
        option != nullptr && option->get_items_expected_max() > 0) {
        return values_of(*option);
    }
    // An empty group hides a command or an option from the help, so it is not offered here either.
    const auto is_shown = [](const auto* part) { return !part->get_group().empty(); };
    Candidates candidates;
    if (word.starts_with('-')) {
        for (const auto* option : command.get_options(is_shown)) {
            for (const auto& name : option->get_lnames()) {
                candidates.emplace_back("--" + name, option->get_description());
            }
        }
    } else if (previous.empty()) {
        for (const auto* subcommand : command.get_subcommands(is_shown)) {
            candidates.emplace_back(subcommand->get_name(), subcommand->get_description());
        }
    }
    return candidates;
}

void complete(const CLI::App& program, const std::vector<std::string>& words) {
    const auto* command = words.size() > 1 ? program.get_subcommand_no_throw(words.front()) : nullptr;
    const auto word = words.empty() ? "" : words.back();
    const auto previous = words.size() > 1 ? words[words.size() - 2] : "";
    for (const auto& [candidate, description] :
         candidates_for(command != nullptr ? *command : program, previous, word)) {
        if (candidate.starts_with(word)) {
            print(fmt::format("{}\t{}\n", candidate, description));
        }
    }
}

} // namespace

void add_completion_command(CLI::App& program) {
    const auto words = std::make_shared<std::vector<std::string>>();
    auto& command = *program.add_subcommand("complete", "Print the shell completions of the last word")->group("");
    command.add_option("WORD", *words);
    command.callback([&program, words] { complete(program, *words); });
}

} // namespace eigenscope::app
