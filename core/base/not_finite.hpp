#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace eigenscope {

/// Thrown when an update's loss or gradient is NaN or infinite, before any weight has changed.
class NotFinite : public std::runtime_error {
public:
    /// `what` is "loss" or "gradient", `update` counts from 1, and `batch` holds positions among the training rows.
    NotFinite(std::string what, int update, std::vector<std::int64_t> batch)
        : std::runtime_error(fmt::format("the {} is not finite at update {}, on the training rows {} (counted from 0)",
                                         what, update, fmt::join(batch, ", "))),
          quantity(std::move(what)), step(update), rows(std::move(batch)) {}

    std::string quantity;
    int step;
    std::vector<std::int64_t> rows;
};

} // namespace eigenscope
