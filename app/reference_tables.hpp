#pragma once

#include <string>

namespace CLI {
class App;
}

namespace eigenscope::app {

/// Returns a table of the manual's reference as Markdown, made from the declarations that the program itself uses. It
/// does not depend on the machine. Throws InputError, which lists the names, if there is no such table.
std::string reference_table(const std::string& name, const CLI::App& program);

} // namespace eigenscope::app
