#pragma once

#include "core/base/matrix.hpp"

#include <nlohmann/json.hpp>

#include <cstdint>
#include <string_view>

namespace eigenscope::test {

/// A file that tests/reference/measures.py wrote.
nlohmann::json measure_cases(std::string_view file);
Matrix matrix_of(const nlohmann::json& rows);
Matrix normal_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed);

} // namespace eigenscope::test
