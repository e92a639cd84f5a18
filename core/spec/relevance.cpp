#include "core/spec/relevance.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/labels.hpp"

#include <algorithm>

namespace eigenscope::spec {

std::size_t best_answer(const std::vector<Judgement>& judgements) {
    return std::ranges::max(judgements, {}, &Judgement::grade).document;
}

bool is_relevant(const std::vector<Judgement>& judgements, std::size_t document) {
    return std::ranges::any_of(judgements,
                               [&](const Judgement& own) { return own.document == document && own.grade > 0; });
}

std::string relevance_text(const std::vector<Judgement>& judgements) {
    std::vector<std::string> parts;
    parts.reserve(judgements.size());
    for (const auto& [document, grade] : judgements) {
        parts.push_back(fmt::format("{}:{}", document, grade));
    }
    return join(parts, {&label_separator, 1});
}

std::vector<Judgement> parse_relevance(std::string_view label) {
    std::vector<Judgement> judgements;
    for (const auto& part : split(label, label_separator)) {
        const auto fields = split(part, ':');
        const auto document = parse_integer(fields.front());
        const auto grade = fields.size() == 2 ? parse_number(fields.back()) : std::nullopt;
        if (!document || *document < 0 || !grade) {
            throw InputError("the label '{}' is not a list of documents with their grades", label);
        }
        judgements.push_back({static_cast<std::size_t>(*document), *grade});
    }
    return judgements;
}

} // namespace eigenscope::spec
