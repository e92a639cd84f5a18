#include "core/data/retrieval/beir.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/data/column_names.hpp"
#include "core/data/columns.hpp"
#include "core/data/formats/archive.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/data/limits.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <set>
#include <sstream>
#include <unordered_map>

namespace eigenscope::data {

namespace fs = std::filesystem;

namespace {

/// The files of a folder and of its qrels, or those of a zip archive that lie under `root`.
std::vector<fs::path> files_of_beir(const fs::path& root) {
    std::vector<fs::path> files;
    std::error_code absent;
    if (fs::is_directory(root, absent)) {
        for (const auto& folder : {root, root / "qrels"}) {
            std::ranges::copy(fs::directory_iterator(folder, absent), std::back_inserter(files));
        }
        return files;
    }
    auto archive = root;
    while (archive.has_relative_path() && !fs::exists(archive, absent)) {
        archive = archive.parent_path();
    }
    if (archive.extension() == ".zip" && fs::file_size(archive, absent) <= max_file_bytes) {
        for (const auto& member : naming_the_file(archive, [&] { return list_archive(read_file(archive)); })) {
            if ((archive / member).string().starts_with((root / "").string())) {
                files.push_back(archive / member);
            }
        }
    }
    return files;
}

/// Finds "corpus.jsonl" or "corpus.jsonl.gz" by the name "corpus".
std::optional<fs::path> file_called(const std::vector<fs::path>& files, const std::string& name, bool in_qrels) {
    std::set<fs::path> found;
    std::ranges::copy_if(files, std::inserter(found, found.end()), [&](const fs::path& file) {
        return file.filename().string().starts_with(name + '.') &&
               (file.parent_path().filename() == "qrels") == in_qrels;
    });
    return found.empty() ? std::nullopt : std::optional(*found.begin());
}

/// One of the three files, whose rows are read by the names of their columns.
class BeirTable {
public:
    BeirTable(fs::path path, const ReadOptions& options) : path_(std::move(path)), options_(options) {}

    /// `take` returns why it cannot use the row, worded to follow "line 7 ", or an empty string.
    void read(std::vector<std::string>& notes, const std::function<std::string(const Row&)>& take) {
        naming_the_file(path_, [&] {
            table_ = open_table_in_parts(path_, options_);
            BadRows bad_rows(options_);
            std::size_t good_rows = 0;
            bool has_rows = false;
            table_->scan([&](const Row& row) {
                has_rows = true;
                if (const auto problem = row.problem.empty() ? take(row) : row.problem; problem.empty()) {
                    ++good_rows;
                } else {
                    bad_rows.reject(
                        fmt::format("{} {}{}", table_->place_of(row), problem, row.problem.empty() ? "; mend it" : ""));
                }
                return true;
            });
            if (!has_rows) {
                throw InputError("it has no rows");
            }
            bad_rows.report(good_rows, notes);
            return good_rows;
        });
    }

    /// A scan of JSON adds columns as it meets them, so they are looked up for each row.
    std::string cell(const Row& row, std::string_view name) const {
        const auto& names = table_->column_names;
        return repaired_utf8(stripped(row.cell(std::ranges::find(names, name) - names.begin())));
    }

    std::string id(const Row& row) const {
        const auto usual = cell(row, "_id");
        return usual.empty() ? cell(row, "id") : usual;
    }

private:
    fs::path path_;
    const ReadOptions& options_;
    std::unique_ptr<Table> table_;
};

/// TREC's form separates its cells by spaces.
std::vector<std::string> judgement_cells(const Row& row) {
    std::vector<std::string> cells;
    if (row.cells.size() == 1) {
        std::istringstream line{std::string(row.cell(0))};
        cells.assign(std::istream_iterator<std::string>(line), {});
    } else {
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            cells.emplace_back(stripped(row.cell(column)));
        }
    }
    return cells;
}

/// The positions of the query, the document and the grade, from the first row. Without BEIR's header they are in that
/// order, and TREC's form has an unused cell after the query.
std::array<std::size_t, 3> judgement_columns(std::vector<std::string> first) {
    std::ranges::transform(first, first.begin(), [](const std::string& name) { return name_key(name); });
    const auto place = [&](std::string_view name) -> std::size_t {
        return std::ranges::find(first, name_key(name)) - first.begin();
    };
    const std::array named{place("query-id"), place("corpus-id"), place("score")};
    const std::size_t unused = first.size() > 3 && !first[3].empty() ? 1 : 0;
    return std::ranges::max(named) < first.size() ? named : std::array<std::size_t, 3>{0, 1 + unused, 2 + unused};
}

class BeirReader {
public:
    BeirReader(const BeirFiles& files, const ReadOptions& options, const Progress& progress)
        : files_(files),
          options_{
              .skip_bad_rows = options.skip_bad_rows, .encoding = options.encoding, .from_study = options.from_study},
          progress_(progress) {}

    RetrievalSet read() {
        read_queries();
        read_corpus();
        read_qrels();
        return std::move(set_);
    }

private:
    void read_queries() {
        BeirTable table(files_.queries, options_);
        table.read(set_.notes, [&](const Row& row) -> std::string {
            const auto id = table.id(row);
            const auto text = table.cell(row, "text");
            if (id.empty() || text.empty()) {
                return id.empty() ? "has no _id" : "has no text";
            }
            by_text_[text];
            return queries_.try_emplace(id, text).first->second == text ? "" : repeated(id);
        });
    }

    void read_corpus() {
        BeirTable table(files_.corpus, options_);
        table.read(set_.notes, [&](const Row& row) -> std::string {
            const auto id = table.id(row);
            if (id.empty()) {
                return "has no _id";
            }
            const auto body = table.cell(row, "text");
            const std::string text(stripped(table.cell(row, "title") + ' ' + body));
            if (const auto [known, is_new] = documents_.try_emplace(id, set_.documents.size()); !is_new) {
                return set_.documents[known->second] == text ? "" : repeated(id);
            }
            if (const auto same = by_text_.find(body); same != by_text_.end()) {
                same->second.push_back(set_.documents.size());
            }
            set_.documents.push_back(text);
            if (set_.documents.size() > max_documents) {
                throw InputError("it has more documents than the limit of {}; use a part of it", max_documents);
            }
            if (set_.documents.size() % 16384 == 0) {
                progress_.advance("Reading documents", set_.documents.size(), 0);
            }
            return "";
        });
        if (std::ranges::all_of(set_.documents, &std::string::empty)) {
            throw InputError("{}: none of its documents has a text", files_.corpus.string());
        }
    }

    void read_qrels() {
        auto options = options_;
        options.header = false;
        BeirTable table(files_.qrels, options);
        std::unordered_map<std::string, std::size_t> positions;
        std::optional<std::array<std::size_t, 3>> columns;
        table.read(set_.notes, [&](const Row& row) -> std::string {
            auto cells = judgement_cells(row);
            const bool is_first = !columns;
            if (is_first) {
                columns = judgement_columns(cells);
            }
            cells.resize(std::ranges::max(*columns) + 1);
            const std::string& query = cells[(*columns)[0]];
            const std::string& document = cells[(*columns)[1]];
            const auto grade = parse_number(cells[(*columns)[2]]);
            if (is_first && !grade && !queries_.contains(query)) {
                return "";
            }
            if (!grade || !std::isfinite(*grade)) {
                return "does not hold a query's id, a document's id and a grade";
            }
            if (!queries_.contains(query) || !documents_.contains(document)) {
                const bool has_query = queries_.contains(query);
                return fmt::format("names the {} {}, which {} lacks", has_query ? "document" : "query",
                                   excerpt(has_query ? document : query),
                                   (has_query ? files_.corpus : files_.queries).filename().string());
            }
            const auto [position, is_new] = positions.try_emplace(query, set_.queries.size());
            if (is_new) {
                auto& added = set_.queries.emplace_back(queries_.at(query));
                for (const auto itself : by_text_.at(added.text)) {
                    added.judgements.push_back({itself, spec::Judgement::left_out});
                }
            }
            if (*grade > 0) {
                set_.queries[position->second].judgements.push_back({documents_.at(document), *grade});
            } else {
                set_.rows[queries_.at(query)].irrelevant.push_back(documents_.at(document));
            }
            return "";
        });
    }

    static std::string repeated(const std::string& id) {
        return fmt::format("has the _id {} of an earlier line, with another text", excerpt(id));
    }

    const BeirFiles& files_;
    ReadOptions options_;
    const Progress& progress_;
    RetrievalSet set_{.format = "BEIR"};
    std::unordered_map<std::string, std::string> queries_;
    std::unordered_map<std::string, std::size_t> documents_;
    /// For each query's text, the documents that have the same text.
    std::unordered_map<std::string, std::vector<std::size_t>> by_text_;
};

} // namespace

std::optional<BeirFiles> find_beir_files(const fs::path& path, bool for_training) {
    const auto named = (path / "").parent_path();
    const bool is_qrels = named.parent_path().filename() == "qrels";
    const auto root = is_qrels ? named.parent_path().parent_path() : named;
    const auto files = files_of_beir(root);
    const auto corpus = file_called(files, "corpus", false);
    if (!corpus) {
        return std::nullopt;
    }
    const auto queries = file_called(files, "queries", false);
    auto qrels = is_qrels ? named : file_called(files, for_training ? "train" : "test", true);
    if (queries && !qrels && for_training) {
        throw InputError("{} has no qrels/train.tsv to train on; give the path of a file in qrels, and eval_fraction",
                         root.string());
    }
    qrels = qrels ? qrels : file_called(files, "dev", true);

    if (!queries || !qrels) {
        throw InputError("{} has a corpus, as a BEIR folder does, but {}", root.string(),
                         queries ? "neither qrels/test.tsv nor qrels/dev.tsv; give the path of a file in qrels"
                                 : "no queries.jsonl");
    }
    return BeirFiles{*corpus, *queries, *qrels};
}

RetrievalSet read_beir(const BeirFiles& files, const ReadOptions& options, const Progress& progress) {
    return BeirReader(files, options, progress).read();
}

} // namespace eigenscope::data
