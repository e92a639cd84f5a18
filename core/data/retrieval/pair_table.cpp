#include "core/data/retrieval/pair_table.hpp"

#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/limits.hpp"
#include "core/data/table.hpp"

#include <nlohmann/json.hpp>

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

const NameList& answer_names() {
    static const NameList names{"document", "passage", "positive", "positives", "pos", "context", "answer", "doc"};
    return names;
}

/// Matches such names as negative, negative_2, neg and hard_negatives.
bool names_negatives(std::string_view name) {
    std::string key = name_key(name);
    key.erase(key.find_last_not_of("0123456789") + 1);
    key.erase(0, key.starts_with("hard") ? 4 : 0);
    key.erase(key.size() - (key.ends_with('s') ? 1 : 0));
    return std::ranges::count(NameList{"neg", "negative", "negativedocument", "negativepassage"}, key) > 0;
}

/// The texts of a cell, which may be a list as JSON writes it.
std::vector<std::string> texts_in_cell(const std::string& cell, const std::string& column) {
    if (cell.starts_with("['") && (cell.ends_with("']") || cell.ends_with("\"]"))) {
        throw InputError("the column '{}' holds lists as Python prints them; save the table as JSON Lines or Parquet",
                         column);
    }
    const auto list = cell.starts_with('[') ? nlohmann::json::parse(cell, nullptr, false) : nlohmann::json();
    std::vector<std::string> texts;
    if (!list.is_array()) {
        texts.push_back(cell);
    } else if (std::ranges::all_of(list, &nlohmann::json::is_string)) {
        std::ranges::transform(list, std::back_inserter(texts),
                               [](const auto& own) { return std::string(stripped(own.template get<std::string>())); });
    } else {
        throw InputError(
            "the column '{}' holds lists of other things than texts, such as {}; give the texts themselves", column,
            excerpt(cell));
    }
    std::erase(texts, "");
    return texts;
}

class PairGatherer {
public:
    PairGatherer(const Dataset& pairs, std::vector<std::string> negative_columns)
        : pairs_(pairs), negative_columns_(std::move(negative_columns)), set_{.format = pairs.format,
                                                                              .text_columns = pairs.text_columns,
                                                                              .grade_column = pairs.label_column,
                                                                              .notes = pairs.notes} {}

    RetrievalSet gather() {
        for (std::size_t row = 0; row < pairs_.examples.size(); ++row) {
            add_row(row);
        }
        for (auto& query : set_.queries) {
            if (const auto itself = documents_.find(query.text); itself != documents_.end()) {
                query.judgements.push_back({itself->second, spec::Judgement::left_out});
            }
        }
        return std::move(set_);
    }

private:
    std::vector<std::size_t> documents_in(const std::string& cell, const std::string& column) {
        std::vector<std::size_t> positions;
        for (const auto& text : texts_in_cell(cell, column)) {
            const auto [position, is_new] = documents_.try_emplace(text, set_.documents.size());
            positions.push_back(position->second);
            if (is_new) {
                set_.documents.push_back(text);
            }
        }
        if (set_.documents.size() > max_documents) {
            throw InputError("it has more documents than the limit of {}; use a part of it", max_documents);
        }
        return positions;
    }

    void add_row(std::size_t row) {
        const auto& [query, document, label] = pairs_.examples[row];
        const auto [position, is_new] = queries_.try_emplace(query, set_.queries.size());
        QueryRows& rows = set_.rows[query];
        if (is_new) {
            set_.queries.push_back({query});
            for (const auto& [name, cells] : pairs_.columns) {
                if (std::ranges::count(negative_columns_, name_key(name), name_key) == 0) {
                    rows.columns[name] = cells[row];
                }
            }
        }
        const auto answers = documents_in(*document, pairs_.text_columns.back());
        std::vector<std::size_t> triplet(1);
        for (const auto& column : negative_columns_) {
            std::ranges::copy(documents_in(pairs_.columns.at(column)[row], column), std::back_inserter(triplet));
        }
        const double grade = label ? parse_number(*label).value() : 1;
        for (const auto answer : answers) {
            if (grade <= 0) {
                rows.irrelevant.push_back(answer);
                continue;
            }
            set_.queries[position->second].judgements.push_back({answer, grade});
            if (triplet.size() > 1) {
                rows.triplets.emplace_back(triplet).front() = answer;
            }
        }
    }

    const Dataset& pairs_;
    std::vector<std::string> negative_columns_;
    RetrievalSet set_;
    std::unordered_map<std::string_view, std::size_t> queries_;
    std::unordered_map<std::string, std::size_t> documents_;
};

} // namespace

std::vector<std::string> named_pair_columns(const std::vector<std::string>& columns) {
    const auto query = column_among(columns, {"query", "question", "anchor"});
    const auto document = column_among(columns, answer_names());
    return query && document ? std::vector{*query, *document} : std::vector<std::string>();
}

std::optional<std::string> named_grade_column(const std::vector<std::string>& columns) {
    return column_among(columns, {"grade", "relevance", "relevant", "score", "label"});
}

bool names_documents(std::string_view name) {
    return names_negatives(name) || std::ranges::count(answer_names(), name_key(name)) > 0;
}

RetrievalSet read_pair_table(const std::filesystem::path& path, ReadOptions options, const Progress& progress) {
    options.kind = spec::first_kind_with(spec::Capability::documents).name;
    const auto table = open_table(path, options);
    // A scan of JSON finds its columns.
    table->scan([](const Row& /*row*/) { return true; });
    const auto columns = table->column_names;
    std::vector<std::string> negatives;
    if (options.text.size() > 2) {
        negatives.assign(options.text.begin() + 2, options.text.end());
        options.text.resize(2);
    } else if (options.text.empty()) {
        options.text = named_pair_columns(columns);
        std::ranges::copy_if(columns, std::back_inserter(negatives), names_negatives);
    }
    options.keep.insert(options.keep.end(), negatives.begin(), negatives.end());
    // A guess could take a year or an id for the grade.
    options.label = options.label ? options.label : named_grade_column(columns);
    options.ignore_labels = !options.label;
    auto pairs = read_table(*table, options, progress);
    if (!pairs.paired()) {
        throw InputError("retrieval needs a query and a document in each row, but the only text is '{}'; name the two "
                         "columns with {}",
                         pairs.text_columns.front(), options.spelled(settings::texts));
    }
    if (!negatives.empty()) {
        pairs.notes.push_back(fmt::format("Took {} as hard negatives.", join(negatives)));
    }
    if (!pairs.labelled() && columns.size() > 2 + negatives.size()) {
        pairs.notes.push_back(fmt::format("Took every row's document as relevant; {} names a column of grades.",
                                          options.spelled(settings::label)));
    }
    return PairGatherer(pairs, negatives).gather();
}

} // namespace eigenscope::data
