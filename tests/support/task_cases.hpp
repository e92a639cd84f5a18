#pragma once

#include "core/base/files.hpp"
#include "core/base/matrix.hpp"
#include "tests/support/fixtures.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

// Helpers for the files that tests/reference/task_kinds.py makes.
namespace eigenscope::test {

inline nlohmann::json task_cases(const std::string& file) {
    return nlohmann::json::parse(read_file(reference_folder("task_kinds") / file));
}

inline Matrix rows_in(const nlohmann::json& rows) {
    Matrix matrix(rows.size(), rows.front().size());
    for (std::size_t row = 0; row < matrix.rows; ++row) {
        std::ranges::copy(rows[row].get<std::vector<float>>(), matrix.row(row).begin());
    }
    return matrix;
}

/// A [[task]] of that kind, whose files the workbench's model can learn.
inline std::string task_of_kind(const std::string& kind, const std::string& keys = {}) {
    return fmt::format(
        "[[task]]\nname = '{0}'\nkind = '{0}'\ntrain = '{1}/{0}-train.txt'\neval = '{1}/{0}-eval.txt'\n{2}\n", kind,
        reference_folder("task_kinds").string(), keys);
}

} // namespace eigenscope::test
