#pragma once

#include "core/results/query.hpp"

namespace eigenscope::results {

struct Colouring {
    /// In recipes. A data column's is "column:" and its name.
    std::string key;
    std::string title;
};

/// Those that these rows allow, in a task with or without flipped training labels.
std::vector<Colouring> colourings(const std::vector<store::Row>& rows, bool has_noise);

/// Colours the scatter of a place, whose examples and rows are set. Gives the panel a message if it cannot.
void colour_points(Panel& panel, const std::string& key, const Source& source, const Place& place,
                   const Progress& progress);

} // namespace eigenscope::results
