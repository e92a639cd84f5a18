#pragma once

#include "core/results/examples/examples.hpp"

#include <QString>

namespace eigenscope::widgets {

/// What the map's run made of one example before and after training: a query's first results, or any other text's
/// nearest neighbours. Call it on a worker thread.
QString example_html(const results::Source& source, const results::PanelSpec& map, std::int64_t example);

} // namespace eigenscope::widgets
