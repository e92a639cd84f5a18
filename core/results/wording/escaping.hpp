#pragma once

#include <map>
#include <set>
#include <string>

// Users' text as text in other languages. Each turns control characters into spaces.
namespace eigenscope::results {

using Escapes = std::map<std::string_view, std::string_view>;

std::string escaped(std::string_view text, const Escapes& escapes);

/// Without the characters that XML forbids or that break a line.
std::string printable(std::string_view text);

std::string markdown_text(std::string_view text);
std::string html_text(std::string_view text);

/// Needs no package. A character that pdflatex lacks is added to `lacking`: it is set as its code point there, and as
/// itself by XeLaTeX and LuaLaTeX.
std::string latex_text(std::string_view text, std::set<std::string>* lacking = nullptr);

} // namespace eigenscope::results
