#include "core/study/tasks/search_rows.hpp"

#include "core/base/error.hpp"
#include "core/base/random.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/study/tasks/search_files.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace eigenscope::study {
namespace {

using StoredRows = std::vector<store::Row>;

/// One row for each of a query's triplets, and for each other answer. A document that was judged irrelevant serves as
/// a hard negative.
void add_pairs_of(const store::Row& query, const data::RetrievalSet& set, StoredRows& pairs) {
    static const data::QueryRows none;
    const data::QueryRows& rows = set.rows.contains(query.text) ? set.rows.at(query.text) : none;
    auto triplets = rows.triplets;
    std::unordered_set<std::size_t> covered;
    std::ranges::for_each(triplets, [&](const auto& triplet) { covered.insert(triplet.front()); });
    for (const auto& [document, grade] : set.queries[query.row].judgements) {
        if (grade > 0 && !covered.contains(document)) {
            auto& triplet = triplets.emplace_back(1, document);
            if (!rows.irrelevant.empty()) {
                triplet.push_back(rows.irrelevant[(triplets.size() - 1) % rows.irrelevant.size()]);
            }
        }
    }
    for (const auto& triplet : triplets) {
        auto& pair = pairs.emplace_back(query.row, query.text, set.documents[triplet.front()]);
        std::transform(triplet.begin() + 1, triplet.end(), std::back_inserter(pair.negatives),
                       [&](std::size_t document) { return set.documents[document]; });
    }
}

StoredRows pairs_of_queries(const TaskData& task, const Draw& draw, const RowFiles& drawn) {
    StoredRows pairs;
    for (const store::Row& query : drawn.rows(draw.train)) {
        add_pairs_of(query, *task.train->search, pairs);
    }
    // A file of paraphrases may have a pair in both orders, which would put a held-out query into training.
    std::unordered_set<std::string> held_out;
    for (const auto& [name, split] : draw.splits) {
        for (const store::Row& query :
             task.rows_of(name).search == task.train->search ? drawn.rows(split.rows) : StoredRows()) {
            held_out.insert(query.columns.at(query_group));
        }
    }
    const auto is_held_out = [&](const std::string& text) {
        return !held_out.empty() && held_out.contains(data::folded(text));
    };
    std::erase_if(pairs,
                  [&](const store::Row& pair) { return is_held_out(*pair.text_pair) || is_held_out(pair.text); });
    std::ranges::for_each(pairs, [&](store::Row& pair) { std::erase_if(pair.negatives, is_held_out); });
    return pairs;
}

store::Split search_of_queries(const TaskData& task, const data::RetrievalSet& all, StoredRows queries,
                               std::int64_t seed, RowFiles& files) {
    data::RetrievalSet set{.documents = all.documents};
    for (store::Row& query : queries) {
        set.queries.push_back(all.queries[query.row]);
        query.columns.erase(query_group);
    }
    return stored_search(data::sampled(std::move(set), std::nullopt, task.entry.corpus_size, seed), files,
                         std::move(queries));
}

/// Each class's rows, in a random order.
std::map<std::string, StoredRows> shuffled_by_class(StoredRows rows, std::int64_t seed) {
    Random(derive_seed(seed, "pairs")).shuffle(rows);
    std::map<std::string, StoredRows> classes;
    for (store::Row& row : rows) {
        classes[row.label].push_back(std::move(row));
    }
    return classes;
}

/// Each text is paired with the next of its class. Few texts get further partners, so that there are enough updates.
StoredRows pairs_within_classes(const std::map<std::string, StoredRows>& classes, std::size_t texts) {
    constexpr std::size_t wanted_pairs = 2000;
    const std::size_t partners = std::max<std::size_t>(1, wanted_pairs / texts);
    StoredRows pairs;
    for (const auto& [name, rows] : classes) {
        for (std::size_t first = 0; first < rows.size(); ++first) {
            for (std::size_t ahead = 1; ahead <= std::min(partners, rows.size() - 1); ++ahead) {
                pairs.push_back({rows[first].row, rows[first].text, rows[(first + ahead) % rows.size()].text, name});
            }
        }
    }
    std::ranges::stable_sort(pairs, {}, &store::Row::row);
    return pairs;
}

store::Split search_of_classes(const TaskData& task, const std::map<std::string, StoredRows>& classes,
                               StoredRows queries, RowFiles& files) {
    constexpr std::size_t usual_per_class = 20;
    const auto& stated = task.entry.corpus_size;
    if (stated && std::cmp_less(*stated, classes.size())) {
        throw InputError("corpus_size = {} is too few for a text of each of the {} classes; raise it", *stated,
                         classes.size());
    }
    data::RetrievalSet set;
    std::map<std::string, std::vector<spec::Judgement>> answers;
    for (const auto& [name, rows] : classes) {
        for (const store::Row& row : rows | std::views::take(stated ? *stated / classes.size() : usual_per_class)) {
            answers[name].push_back({set.documents.size()});
            set.documents.push_back(row.text);
        }
    }
    for (store::Row& query : queries) {
        if (!answers.contains(query.label)) {
            throw InputError(
                "no training text has the class '{}', so its evaluation texts have no answer; train on more rows",
                query.label);
        }
        set.queries.push_back({query.text, answers.at(query.label)});
        query.columns["class"] = query.label;
    }
    return stored_search(set, files, std::move(queries));
}

} // namespace

store::Split stored_search(const data::RetrievalSet& set, RowFiles& files, std::vector<store::Row> rows) {
    for (std::size_t place = 0; const data::Query& query : set.queries) {
        if (place == rows.size()) {
            rows.push_back({.row = std::ssize(rows), .text = query.text});
        }
        rows[place++].label = spec::relevance_text(query.judgements);
    }
    StoredRows documents;
    documents.reserve(set.documents.size());
    for (const auto& text : set.documents) {
        documents.push_back({.row = std::ssize(documents), .text = text});
    }
    return {.rows = files.add(std::move(rows)), .documents = files.add(std::move(documents))};
}

Draw as_search(const TaskData& task, Draw draw, const RowFiles& drawn, RowFiles& files) {
    const bool has_classes = !task.eval->search;
    const auto classes = shuffled_by_class(has_classes ? drawn.rows(draw.train) : StoredRows(), draw.data_seed);
    StoredRows pairs = has_classes  ? pairs_within_classes(classes, draw.train.count)
                       : task.train ? pairs_of_queries(task, draw, drawn)
                                    : StoredRows();
    if (task.train && pairs.size() < 2) {
        throw InputError("its training rows give fewer than two pairs; {}",
                         has_classes ? "each class needs two texts or more" : "use more rows");
    }
    draw.train = files.add(std::move(pairs));
    for (auto& [name, split] : draw.splits) {
        const auto& queries = drawn.rows(split.rows);
        split = has_classes ? search_of_classes(task, classes, queries, files)
                            : search_of_queries(task, *task.rows_of(name).search, queries, draw.data_seed, files);
        split.label_names = {task.kind->single_output};
        split.output_labels = {0};
    }
    return draw;
}

} // namespace eigenscope::study
