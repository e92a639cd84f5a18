#pragma once

#include "core/text/tokenizer.hpp"

#include <utility>

// What a user should know about their data before a launch.
namespace eigenscope::text {

/// Lengths are in tokens, special ones included, before truncation.
struct LengthStatistics {
    std::size_t max_length = 0;
    double mean = 0;
    std::size_t median = 0;
    std::size_t percentile_95 = 0;
    std::size_t longest = 0;
    /// The share of rows that are longer than `max_length`.
    double truncated_share = 0;
    /// The share of tokens that are the unknown token.
    double unknown_share = 0;
    /// The mean length after truncation, on which training time depends.
    double mean_kept = 0;
};

LengthStatistics length_statistics(const Tokenizer& tokenizer, std::span<const data::Example> examples,
                                   std::size_t max_length, const Progress& progress = {});

struct SplitOverview {
    std::size_t rows = 0;
    /// The number of rows in each class or, for multi-label data, with each label.
    std::map<std::string, std::size_t> classes;
    bool has_classes = true;
    /// Labels that are numbers, in ascending order.
    std::vector<double> scores;
    /// The number of rows that repeat an earlier row's text, ignoring case and spacing.
    std::size_t duplicates = 0;
    std::optional<LengthStatistics> lengths;
};

struct Overview {
    SplitOverview train;
    std::optional<SplitOverview> eval;
    /// The number of evaluation rows whose text also occurs in training, ignoring case and spacing.
    std::size_t overlap = 0;
};

/// `eval` may be empty and `tokenizer` null; their figures are then left out. `kind` names the kind of task.
Overview make_overview(std::span<const data::Example> train, std::span<const data::Example> eval,
                       const Tokenizer* tokenizer, std::size_t max_length, const Progress& progress = {},
                       std::string_view kind = {});

/// The overview as captions and values, for a terminal or a form: {"Rows", "2490"}.
std::vector<std::pair<std::string, std::string>> overview_lines(const Overview& overview);

} // namespace eigenscope::text
