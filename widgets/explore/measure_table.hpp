#pragma once

#include "core/study/table.hpp"
#include "widgets/explore/recipe.hpp"

namespace eigenscope::widgets {

/// A row for each of `analysis::measures()`, and a column for the pre-trained model and each group, at the step, layer,
/// split and pooling of `at`. For worker threads.
study::Table measure_table(const Source& source, const PanelRecipe& at, const Progress& progress);

} // namespace eigenscope::widgets
