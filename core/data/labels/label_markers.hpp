#pragma once

#include <span>
#include <string>
#include <string_view>

// Recognises the markers, such as "NA", that tools write where a row has no label.
namespace eigenscope::data {

/// Whether some tool uses this value to mark a missing label.
bool is_possible_marker(std::string_view label);

enum class MarkerMeaning {
    missing,
    /// The file is ambiguous, so the user is told how the value was read.
    likely_class,
    certain_class
};

/// Decides whether a possible marker is a class, given the column's labels that are not markers. In a `bare_list`, -1
/// beside 0 and 1 is missing, as in NumPy's and scikit-learn's vectors. In a table they are three sentiments.
MarkerMeaning judge_marker(const std::string& label, std::span<const std::string> others, bool bare_list);

/// The numbers that surveys and programs write for a missing score: −1, −100, and runs of nines.
std::span<const double> score_markers();
bool is_possible_score_marker(double number);

/// Decides whether such a number is a real score. `scores` holds the column's distinct scores in ascending order,
/// including this number.
MarkerMeaning judge_score_marker(double number, std::span<const float> scores);

} // namespace eigenscope::data
