#pragma once

#include "core/analysis/measures/spectrum.hpp"
#include "core/base/progress.hpp"

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::analysis {

/// What a measure is computed from. Spectra are stored for every layer, vectors only for some.
enum class Basis { spectrum, vectors, classes, reference };

struct Measure {
    /// In JSON and figure recipes: "gm_5".
    std::string key;
    /// On axes: "GM-5".
    std::string title;
    Basis basis;
    /// What it means, and how it can mislead.
    std::string meaning;
};

/// In the order of menus.
const std::vector<Measure>& measures();
/// Throws InputError, naming the nearest key, if there is no such measure.
const Measure& find_measure(std::string_view key);

/// By key; NaN where undefined.
using MeasureValues = std::map<std::string, double, std::less<>>;

// One function for each basis. Each gives all of its measures.

MeasureValues spectral_measures(const Spectrum& spectrum);
MeasureValues vector_measures(const Matrix& embeddings, const Progress& progress = {});
/// The arguments are those of `class_geometry`.
MeasureValues class_measures(const Matrix& embeddings, std::span<const int> labels, const Matrix& logits);
MeasureValues reference_measures(const Matrix& before, const Matrix& after, const Progress& progress = {});

} // namespace eigenscope::analysis
