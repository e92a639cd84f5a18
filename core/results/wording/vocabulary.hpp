#pragma once

#include "core/store/rows.hpp"

#include <memory>
#include <span>
#include <unordered_map>

namespace eigenscope::results {

/// The words of a split's texts, in any language that ICU can break into words. It is thread-safe.
class Vocabulary {
public:
    /// A word is never shown unless this many of the chosen texts have it, so that no label quotes a single text.
    static constexpr std::size_t fewest_texts = 3;

    explicit Vocabulary(std::shared_ptr<const std::vector<store::Row>> rows);

    /// Up to `count` words that these examples have far more often than all do, the most telling first. With `among`,
    /// which must include the examples, they are set against those instead.
    std::vector<std::string> distinctive(std::span<const std::int64_t> examples, std::size_t count,
                                         std::span<const std::int64_t> among = {}) const;

    std::size_t bytes() const;

private:
    /// For each word, the share of these examples that have it, and the number of examples that were counted.
    std::pair<std::unordered_map<std::uint32_t, double>, double>
    shares_in(std::span<const std::int64_t> examples) const;

    std::shared_ptr<const std::vector<store::Row>> rows_;
    std::unordered_map<std::string, std::uint32_t> numbers_;
    std::vector<std::string> words_;
    /// The distinct words of each example in a sample, and the share of that sample that has each word.
    std::unordered_map<std::int64_t, std::vector<std::uint32_t>> sampled_;
    std::vector<double> shares_;
};

} // namespace eigenscope::results
