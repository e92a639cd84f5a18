#include "core/data/retrieval/retrieval_set.hpp"

#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/limits.hpp"
#include "core/data/retrieval/beir.hpp"
#include "core/data/table.hpp"

#include <algorithm>
#include <unordered_map>

namespace eigenscope::data {
namespace {

/// Returns the column with the earliest of the names.
std::optional<std::string> column_among(const std::vector<std::string>& columns, const NameList& names) {
    for (const auto name : names) {
        if (const auto found = std::ranges::find(columns, name, name_key); found != columns.end()) {
            return *found;
        }
    }
    return std::nullopt;
}

/// The query's and the document's columns, or nothing unless both have well-known names.
std::vector<std::string> named_pair_columns(const std::vector<std::string>& columns) {
    const auto query = column_among(columns, {"query", "question", "anchor"});
    const auto document = column_among(columns, {"document", "passage", "positive", "context", "answer", "doc"});
    return query && document ? std::vector{*query, *document} : std::vector<std::string>();
}

std::optional<std::string> named_grade_column(const std::vector<std::string>& columns) {
    return column_among(columns, {"grade", "relevance", "relevant", "score", "label"});
}

/// A scan of JSON finds its columns.
const std::vector<std::string>& first_columns(Table& table) {
    table.scan([](const Row& row) { return !row.problem.empty(); });
    return table.column_names;
}

Dataset read_pair_rows(Table& table, ReadOptions options, const Progress& progress) {
    const auto columns = first_columns(table);
    options.kind = spec::first_kind_with(spec::Capability::documents).name;
    options.text = options.text.empty() ? named_pair_columns(columns) : options.text;
    // A guess could take a year or an id for the grade.
    options.label = options.label ? options.label : named_grade_column(columns);
    options.ignore_labels = !options.label;
    auto pairs = read_table(table, options, progress);
    if (!pairs.paired()) {
        throw InputError("retrieval needs a query and a document in each row, but the only text is '{}'; name the two "
                         "columns with {}",
                         pairs.text_columns.front(), options.spelled(settings::texts));
    }
    if (!pairs.labelled() && columns.size() > 2) {
        pairs.notes.push_back(fmt::format("Took every row's document as relevant; {} names a column of grades.",
                                          options.spelled(settings::label)));
    }
    return pairs;
}

/// Equal texts are one query, or one document.
RetrievalSet from_pairs(Dataset pairs) {
    RetrievalSet set{.format = pairs.format,
                     .text_columns = pairs.text_columns,
                     .grade_column = pairs.label_column,
                     .notes = std::move(pairs.notes)};
    std::unordered_map<std::string_view, std::size_t> queries;
    std::unordered_map<std::string_view, std::size_t> documents;
    for (const auto& [query, document, label] : pairs.examples) {
        if (queries.try_emplace(query, set.queries.size()).second) {
            set.queries.push_back({query});
        }
        if (documents.try_emplace(*document, set.documents.size()).second) {
            set.documents.push_back(*document);
        }
        if (set.documents.size() > max_documents) {
            throw InputError("it has more documents than the limit of {}; use a part of it", max_documents);
        }
        if (const double grade = label ? parse_number(*label).value() : 1; grade > 0) {
            set.queries[queries.at(query)].judgements.push_back({documents.at(*document), grade});
        }
    }
    for (auto& query : set.queries) {
        if (const auto itself = documents.find(query.text); itself != documents.end()) {
            query.judgements.push_back({itself->second, spec::Judgement::left_out});
        }
    }
    return set;
}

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
            set = from_pairs(read_pair_rows(*open_table(path, options), options, progress));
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
        return name_key(named.front()) == "query" || (!options.label && !column_among(preview.column_names, {"label"}));
    }
    return preview.text_columns.size() == 2 && preview.column_names.size() == 2;
}

} // namespace eigenscope::data
