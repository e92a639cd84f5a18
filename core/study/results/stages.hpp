#pragma once

// For tables that set each method's tuned model beside the pre-trained one. Private to core/study.

#include "core/study/results/sheet.hpp"

namespace eigenscope::study {

enum class Stage { pretrained, tuned };
using StagedQuantity = std::function<Quantity(Stage)>;

std::vector<std::string> with_pretrained(std::vector<std::string> series);

/// For the pre-trained model and then each series, the mean of the quantity's cells over conditions and `variants`.
std::vector<Cell> mean_cells(const Sheet& sheet, const std::vector<std::size_t>& conditions,
                             const std::vector<StagedQuantity>& variants);

/// Rows for the pre-trained model and each series, with one column for each quantity and the best of each marked.
void add_method_rows(const Sheet& sheet, std::size_t condition, const std::vector<StagedQuantity>& columns,
                     Table& table);

} // namespace eigenscope::study
