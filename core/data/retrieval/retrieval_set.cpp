#include "core/data/retrieval/retrieval_set.hpp"

#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/limits.hpp"
#include "core/data/retrieval/beir.hpp"
#include "core/data/retrieval/pair_table.hpp"
#include "core/data/table.hpp"

#include <algorithm>

namespace eigenscope::data {
namespace {

/// A document that was judged twice keeps its highest grade.
void settle_judgements(RetrievalSet& set) {
    for (auto& query : set.queries) {
        auto& judgements = query.judgements;
        std::ranges::sort(judgements, {}, [](const auto& own) { return std::pair(own.document, -own.grade); });
        judgements.erase(std::ranges::unique(judgements, {}, &spec::Judgement::document).begin(), judgements.end());
    }
    const auto unanswered = std::erase_if(set.queries, [](const Query& query) {
        return std::ranges::none_of(query.judgements, [](const auto& judgement) { return judgement.grade > 0; });
    });
    if (set.queries.empty()) {
        throw InputError("no query has a relevant document, which is one with a grade above 0");
    }
    if (set.documents.size() < 2) {
        throw InputError("it has only one document, so any model would find it");
    }
    if (unanswered > 0) {
        set.notes.push_back(
            fmt::format("Left out {} with no relevant document.", counted(unanswered, "query", "queries")));
    }
}

} // namespace

RetrievalSet read_retrieval_set(const std::filesystem::path& path, const ReadOptions& options,
                                const Progress& progress) {
    const auto files = find_beir_files(path);
    auto set = files ? read_beir(*files, options, progress) : RetrievalSet();
    return naming_the_file(path, [&] {
        if (!files) {
            set = read_pair_table(path, options, progress);
        }
        settle_judgements(set);
        return std::move(set);
    });
}

RetrievalSet sampled(RetrievalSet set, std::optional<std::size_t> queries, std::optional<std::size_t> documents,
                     std::uint64_t seed) {
    if (queries == 0U) {
        throw InputError("0 queries cannot be scored; raise eval_size or leave it out");
    }
    set.rows.clear();
    Random random(derive_seed(seed, "retrieval"));
    auto kept_queries = random.permutation(set.queries.size());
    kept_queries.resize(std::min(kept_queries.size(), queries.value_or(kept_queries.size())));
    std::ranges::sort(kept_queries);
    std::vector<Query> own_queries;
    std::vector<bool> is_kept(set.documents.size());
    for (const auto position : kept_queries) {
        for (const auto& judgement : own_queries.emplace_back(std::move(set.queries[position])).judgements) {
            is_kept[judgement.document] = true;
        }
    }
    set.queries = std::move(own_queries);
    std::size_t count = std::ranges::count(is_kept, true);
    const std::size_t wanted = documents.value_or(set.documents.size());
    if (wanted < std::max<std::size_t>(count, 2)) {
        throw InputError("corpus_size = {} is too few, as the queries need {}; raise it, or lower eval_size", wanted,
                         counted(std::max<std::size_t>(count, 2), "document"));
    }
    for (const auto position : random.permutation(set.documents.size())) {
        if (count < wanted && !is_kept[position]) {
            is_kept[position] = true;
            ++count;
        }
    }
    std::vector<std::size_t> new_positions(is_kept.size());
    std::vector<std::string> own_documents;
    for (std::size_t position = 0; position < is_kept.size(); ++position) {
        if (is_kept[position]) {
            new_positions[position] = own_documents.size();
            own_documents.push_back(std::move(set.documents[position]));
        }
    }
    set.documents = std::move(own_documents);
    for (auto& query : set.queries) {
        std::ranges::for_each(query.judgements, [&](auto& own) { own.document = new_positions[own.document]; });
    }
    return set;
}

bool looks_like_retrieval(const std::filesystem::path& path, const ReadOptions& options) {
    if (find_beir_files(path)) {
        return true;
    }
    const auto preview = preview_dataset(path, options, 1);
    const auto named = named_pair_columns(preview.column_names);
    // A question and a passage with a label are more often a task with classes, as in BoolQ.
    if (!named.empty() && options.text.size() != 1) {
        return name_key(named.front()) == "query" ||
               (!options.label && std::ranges::count(preview.column_names, "label", name_key) == 0);
    }
    return preview.text_columns.size() == 2 && preview.column_names.size() == 2;
}

bool holds_only_pairs(const std::filesystem::path& path, const ReadOptions& options) {
    if (find_beir_files(path) || options.text.size() > 2) {
        return true;
    }
    auto as_search = options;
    as_search.kind = spec::first_kind_with(spec::Capability::documents).name;
    const auto columns = preview_dataset(path, as_search, 1).column_names;
    const auto preview = preview_dataset(path, options, 1);
    const bool has_names = !named_pair_columns(columns).empty() && options.text.size() != 1;
    // Short documents may be mistaken for labels, but a column of answers may really hold classes.
    const auto& label = preview.label_column;
    const bool has_labels = label && !(has_names && names_documents(*label) && name_key(*label) != "answer");
    return !has_labels && !options.label && (has_names || (preview.text_columns.size() == 2 && columns.size() == 2));
}

bool holds_texts_with_classes(const std::filesystem::path& path, const ReadOptions& options) {
    if (options.text.size() > 1 || find_beir_files(path)) {
        return false;
    }
    const auto preview = preview_dataset(path, options, 1);
    const bool is_named = options.text.empty() && !options.label && !named_pair_columns(preview.column_names).empty();
    return !is_named && preview.text_columns.size() == 1 && preview.label_column.has_value();
}

} // namespace eigenscope::data
