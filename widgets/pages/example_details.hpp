#pragma once

#include "core/results/examples/selection.hpp"
#include "core/results/examples/text_groups.hpp"

#include <QString>

// What the Maps page says beside its maps, as HTML. Call these functions on a worker thread.
namespace eigenscope::widgets {

/// A text's nearest neighbours in one model.
struct Neighbourhood {
    std::string model;
    std::vector<std::int64_t> nearest;
};

/// The text, and for each model after the first the neighbours that it kept, gained and lost.
QString neighbours_html(const std::string& text, const std::vector<Neighbourhood>& models,
                        const std::vector<store::Row>& rows);

/// What each model made of one example: a query's first results, or any other text's nearest neighbours.
QString example_html(const results::Source& source, const results::PanelSpec& map, std::int64_t example);

QString selection_html(const results::Source& source, const results::PanelSpec& map,
                       const std::vector<std::int64_t>& examples);

/// Each group is a link whose address is its position.
QString groups_html(const results::TextChanges& changes, const std::vector<store::Row>& rows);

} // namespace eigenscope::widgets
