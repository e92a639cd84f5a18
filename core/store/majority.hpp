#pragma once

#include "core/store/workspace.hpp"

#include <span>

namespace eigenscope::store {

/// What a model that had learnt only the training rows' commonest class would predict on a split, as an index into
/// its label names, or −1 for none of them. Without training rows it is the commonest of `labels`, which are the
/// split's.
int majority_label(const Workspace& workspace, const TaskSettings& task, const spec::SplitName& split,
                   std::span<const int> labels);

} // namespace eigenscope::store
