#include "core/results/wording/escaping.hpp"

#include "core/data/formats/encoding.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

namespace eigenscope::results {
namespace {

/// Calls `take(code point, its bytes)` for each character. Invalid UTF-8 counts as U+FFFD.
template <typename Take>
void for_each_character(std::string_view text, const Take& take) {
    while (!text.empty()) {
        utf8proc_int32_t code = 0;
        const auto size =
            utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
        take(size > 0 ? code : 0xFFFD, size > 0 ? text.substr(0, size) : "\uFFFD");
        text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
    }
}

const Escapes& latex_commands() {
    static const Escapes commands = {{"\\", R"(\textbackslash{})"},
                                     {"&", R"(\&)"},
                                     {"%", R"(\%)"},
                                     {"$", R"(\$)"},
                                     {"#", R"(\#)"},
                                     {"_", R"(\_)"},
                                     {"{", R"(\{)"},
                                     {"}", R"(\})"},
                                     {"[", "{[}"},
                                     {"]", "{]}"},
                                     {"*", "{*}"},
                                     {"~", R"(\textasciitilde{})"},
                                     {"^", R"(\textasciicircum{})"},
                                     {"<", R"(\textless{})"},
                                     {">", R"(\textgreater{})"},
                                     {"|", R"(\textbar{})"},
                                     {"−", "$-$"},
                                     {"–", "--"},
                                     {"\u00A0", "~"},
                                     {"²", "$^2$"},
                                     {"³", "$^3$"}};
    return commands;
}

/// The names of commands for math mode.
const Escapes& latex_symbols() {
    static const Escapes symbols = {{"α", "alpha"},   {"β", "beta"},       {"γ", "gamma"},
                                    {"δ", "delta"},   {"ε", "varepsilon"}, {"ϵ", "epsilon"},
                                    {"ζ", "zeta"},    {"η", "eta"},        {"θ", "theta"},
                                    {"ι", "iota"},    {"κ", "kappa"},      {"λ", "lambda"},
                                    {"μ", "mu"},      {"µ", "mu"},         {"ν", "nu"},
                                    {"ξ", "xi"},      {"π", "pi"},         {"ρ", "rho"},
                                    {"σ", "sigma"},   {"ς", "varsigma"},   {"τ", "tau"},
                                    {"υ", "upsilon"}, {"φ", "varphi"},     {"ϕ", "phi"},
                                    {"χ", "chi"},     {"ψ", "psi"},        {"ω", "omega"},
                                    {"Γ", "Gamma"},   {"Δ", "Delta"},      {"Θ", "Theta"},
                                    {"Λ", "Lambda"},  {"Ξ", "Xi"},         {"Π", "Pi"},
                                    {"Σ", "Sigma"},   {"Φ", "Phi"},        {"Ψ", "Psi"},
                                    {"Ω", "Omega"},   {"≤", "leq"},        {"≥", "geq"},
                                    {"≠", "neq"},     {"≈", "approx"},     {"∼", "sim"},
                                    {"±", "pm"},      {"×", "times"},      {"·", "cdot"},
                                    {"÷", "div"},     {"→", "rightarrow"}, {"←", "leftarrow"},
                                    {"↑", "uparrow"}, {"↓", "downarrow"},  {"↔", "leftrightarrow"},
                                    {"∞", "infty"},   {"∈", "in"},         {"∑", "sum"},
                                    {"∂", "partial"}, {"∇", "nabla"},      {"√", "surd"},
                                    {"ℓ", "ell"},     {"‖", "Vert"}};
    return symbols;
}

/// Whether pdflatex can typeset the character with its default fonts, whose encoding lacks a few Latin letters.
bool is_set_by_pdflatex(utf8proc_int32_t code, std::string_view bytes) {
    const auto is_among = [&](std::string_view characters) { return characters.find(bytes) != std::string_view::npos; };
    return code < 0x80 || is_among("¡£§©®°¶¿—‘’“”…€") ||
           (code >= 0xC0 && code < 0x17F && !is_among("ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų"));
}

} // namespace

std::string escaped(std::string_view text, const Escapes& escapes) {
    std::string result;
    while (!text.empty()) {
        const auto found =
            std::ranges::find_if(escapes, [&](const auto& escape) { return text.starts_with(escape.first); });
        result += found != escapes.end() ? found->second : text.substr(0, 1);
        text.remove_prefix(found != escapes.end() ? found->first.size() : 1);
    }
    return result;
}

std::string printable(std::string_view text) {
    std::string result;
    for_each_character(text, [&](utf8proc_int32_t code, std::string_view bytes) {
        const auto category = utf8proc_category(code);
        const bool breaks =
            category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
        result += code == '\r' ? "" : breaks || code == 0xFFFE || code == 0xFFFF ? " " : bytes;
    });
    return result;
}

std::string markdown_text(std::string_view text) {
    static const Escapes escapes = {{"\\", "\\\\"}, {"|", "\\|"},   {"*", "\\*"}, {"_", "\\_"},
                                    {"`", "\\`"},   {"[", "\\["},   {"]", "\\]"}, {"$", "\\$"},
                                    {"<", "&lt;"},  {"&", "&amp;"}, {"~", "\\~"}};
    return escaped(printable(text), escapes);
}

std::string html_text(std::string_view text) {
    static const Escapes escapes = {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};
    return escaped(printable(text), escapes);
}

std::string latex_text(std::string_view text, std::set<std::string>* lacking) {
    const auto composed = data::unicode_mapped(printable(text), UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    std::string result;
    for_each_character(composed, [&](utf8proc_int32_t code, std::string_view bytes) {
        if (latex_commands().contains(bytes)) {
            result += latex_commands().at(bytes);
        } else if (latex_symbols().contains(bytes)) {
            result += fmt::format("$\\{}$", latex_symbols().at(bytes));
        } else if (is_set_by_pdflatex(code, bytes)) {
            result += bytes;
        } else {
            result += fmt::format(R"(\ifdefined\Umathcode {}\else{{[U+{:04X}]}}\fi{{}})", bytes, code);
            if (lacking != nullptr) {
                lacking->emplace(bytes);
            }
        }
    });
    return result;
}

} // namespace eigenscope::results
