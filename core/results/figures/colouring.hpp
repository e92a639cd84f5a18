#pragma once

#include "core/results/query/query.hpp"

namespace eigenscope::results {

struct Colouring {
    /// The colouring's name in figure recipes. It is "column:NAME" for a data column, and "label:NAME" or
    /// "probability:NAME" for one label of a multi-label task.
    std::string key;
    std::string title;
};

/// The colourings that are available for these rows and this task.
std::vector<Colouring> colourings(const std::vector<store::Row>& rows, const store::TaskSettings& task);

/// Colours the panel's scatter, whose `examples` and `rows` must be set. If that fails, the panel gets a message.
void colour_points(Panel& panel, const std::string& key, const Source& source, const VectorAddress& address,
                   const Progress& progress);

} // namespace eigenscope::results
