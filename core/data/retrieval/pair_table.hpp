#pragma once

// A table with a query, a document and any hard negatives in each row.

#include "core/data/retrieval/retrieval_set.hpp"

namespace eigenscope::data {

/// The query's and the document's columns, or nothing unless both have well-known names.
std::vector<std::string> named_pair_columns(const std::vector<std::string>& columns);

std::optional<std::string> named_grade_column(const std::vector<std::string>& columns);

/// Whether the name is that of a column of answers or hard negatives, whose cells may be lists.
bool names_documents(std::string_view name);

/// Equal texts are one query, or one document. The queries may still have no relevant document.
RetrievalSet read_pair_table(const std::filesystem::path& path, ReadOptions options, const Progress& progress);

} // namespace eigenscope::data
