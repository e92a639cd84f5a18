#include "app/commands/commands.hpp"
#include "app/reference_tables.hpp"
#include "app/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {
namespace {

/// Replaces the text between each `<!--generated:NAME-->` and the next `<!--end-->` with the table of that name.
std::string with_current_tables(std::string page, const CLI::App& program) {
    const std::string opening = "<!--generated:";
    const std::string comment_end = "-->";
    for (auto start = page.find(opening); start != std::string::npos; start = page.find(opening, start + 1)) {
        const auto name_start = start + opening.size();
        const auto name_end = page.find(comment_end, name_start);
        const auto end = page.find("<!--end-->", name_end);
        if (end == std::string::npos || page.find(opening, name_start) < end) {
            throw InputError("a generated table is not closed by <!--end-->");
        }
        const auto table = reference_table(page.substr(name_start, name_end - name_start), program);
        const auto body = name_end + comment_end.size();
        page.replace(body, end - body, "\n\n" + table + '\n');
    }
    return page;
}

} // namespace

void add_reference_command(CLI::App& program) {
    const auto page = std::make_shared<std::string>();
    auto& command =
        *program.add_subcommand("reference", "Print a page of the manual with its generated tables up to date");
    command.group("")->add_option("PAGE", *page)->required();
    command.callback([page, &program] { print(with_current_tables(read_file(*page), program)); });
}

} // namespace eigenscope::app
