#pragma once

#include "core/results/display/figure.hpp"

namespace eigenscope::results {

/// Sets a trade-off panel's front to those of its methods that no other beats on both axes. A method that failed is
/// never on it. Other panels are left as they are.
void renew_front(Panel& panel);

} // namespace eigenscope::results
