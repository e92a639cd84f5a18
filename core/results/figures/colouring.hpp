#pragma once

#include "core/results/query/query.hpp"

namespace eigenscope::results {

struct Colouring {
    /// In recipes. A data column's is "column:" and its name, and one label's of a set "label:" or "probability:" and
    /// that.
    std::string key;
    std::string title;
};

/// Those that these rows allow, in that task.
std::vector<Colouring> colourings(const std::vector<store::Row>& rows, const store::TaskSettings& task);

/// Colours the scatter of a place, whose examples and rows are set. Gives the panel a message if it cannot.
void colour_points(Panel& panel, const std::string& key, const Source& source, const VectorAddress& address,
                   const Progress& progress);

} // namespace eigenscope::results
