#pragma once

#include <map>
#include <set>
#include <string>

// Escapes users' text for Markdown, HTML and LaTeX. Each of those functions turns control characters into spaces.
namespace eigenscope::results {

using Escapes = std::map<std::string_view, std::string_view>;

std::string escaped(std::string_view text, const Escapes& escapes);

/// Replaces with spaces the characters that XML forbids or that break a line.
std::string printable(std::string_view text);

std::string markdown_text(std::string_view text);
std::string html_text(std::string_view text);

/// The result needs no LaTeX package. A character that pdflatex lacks is added to `lacking`; pdflatex prints its code
/// point, while XeLaTeX and LuaLaTeX print the character.
std::string latex_text(std::string_view text, std::set<std::string>* lacking = nullptr);

} // namespace eigenscope::results
