#pragma once

#include <span>
#include <string>
#include <string_view>

// What tools write where a row has no label.
namespace eigenscope::data {

/// Whether it is such a marker in some file.
bool is_possible_marker(std::string_view label);

enum class Marking {
    missing,
    /// The file cannot tell, so the user is told how it was read.
    likely_class,
    certain_class
};

/// What a possible marker is beside a column's other labels, which are none. In a `bare_list` of labels, -1 beside 0
/// and 1 is missing, as in NumPy's and scikit-learn's vectors; in a table they are three sentiments.
Marking judge_marker(const std::string& label, std::span<const std::string> others, bool bare_list);

/// The numbers that surveys and programs write for a missing score: −1, −100, and runs of nines.
std::span<const double> score_markers();
bool is_possible_score_marker(double number);

/// What such a number is among a column's different scores, which ascend and include it.
Marking judge_score_marker(double number, std::span<const float> scores);

} // namespace eigenscope::data
