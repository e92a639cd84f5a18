#include "tests/analysis/cases.hpp"

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "tests/support/fixtures.hpp"

namespace eigenscope::test {

nlohmann::json measure_cases(std::string_view file) {
    return nlohmann::json::parse(read_file(reference_folder("measures") / file));
}

Matrix matrix_of(const nlohmann::json& rows) {
    Matrix matrix(rows.size(), rows.at(0).size());
    for (std::size_t index = 0; index < matrix.values.size(); ++index) {
        matrix.values[index] = rows[index / matrix.columns][index % matrix.columns];
    }
    return matrix;
}

Matrix normal_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed) {
    Matrix matrix(rows, columns);
    Random random(seed);
    for (float& value : matrix.values) {
        value = random.normal();
    }
    return matrix;
}

} // namespace eigenscope::test
