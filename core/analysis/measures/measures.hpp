#pragma once

#include "core/analysis/measures/spectrum.hpp"
#include "core/analysis/quantity.hpp"
#include "core/base/progress.hpp"

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::analysis {

/// What a measure is computed from. Spectra are stored for every layer, vectors only for some.
enum class Basis { spectrum, vectors, classes, reference };

struct Measure : QuantityInfo {
    Basis basis;
    bool recorded = false;
};

/// One layer's probe rows. A measure is given the parts that its basis names.
struct Evidence {
    const Spectrum* spectrum = nullptr;
    /// For every basis but the spectrum.
    const Matrix* vectors = nullptr;
    /// For classes, as `class_geometry` takes them.
    std::span<const int> labels;
    const Matrix* logits = nullptr;
    /// For the reference: the same rows before fine-tuning.
    const Matrix* before = nullptr;
    Progress progress;
};

/// Measures that come out of one computation. Each file of this folder declares its own.
struct MeasureGroup {
    Basis basis;
    std::vector<QuantityInfo> measures;
    /// In the order of `measures`; NaN where undefined.
    std::vector<double> (*compute)(const Evidence&);
    /// Whether snapshots record them for every layer, so that they are there without the vectors. They must then be
    /// quick, and need no logits.
    bool recorded = false;
};

/// In the order of menus.
const std::vector<Measure>& measures();
/// Throws InputError, naming the nearest, if there is no such measure.
const Measure& find_measure(std::string_view name);

/// By name; NaN where undefined.
using MeasureValues = std::map<std::string, double, std::less<>>;

/// Every measure of that basis.
MeasureValues measure(Basis basis, const Evidence& evidence);
/// Every measure that snapshots record.
MeasureValues measure_for_snapshot(const Evidence& evidence);

} // namespace eigenscope::analysis
