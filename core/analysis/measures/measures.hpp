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
struct MeasureInput {
    const Spectrum* spectrum = nullptr;
    /// The vectors are needed for every basis except `spectrum`.
    const Matrix* vectors = nullptr;
    /// The basis `classes` needs the labels and logits, in the form that `class_geometry` takes.
    std::span<const int> labels;
    const Matrix* logits = nullptr;
    /// The basis `reference` needs the vectors of the same rows before fine-tuning.
    const Matrix* before = nullptr;
    Progress progress;
};

/// Measures that come out of one computation. Each file of this folder declares its own.
struct MeasureGroup {
    Basis basis;
    std::vector<QuantityInfo> measures;
    /// Returns the values in the order of `measures`, with NaN for an undefined one.
    std::vector<double> (*compute)(const MeasureInput&);
    /// Whether snapshots record these measures for every layer, so that they are available without stored vectors. Such
    /// measures must be quick, and must not need logits.
    bool recorded = false;
};

/// All measures, in the order in which menus list them.
const std::vector<Measure>& measures();
/// Throws InputError, which suggests the closest name, if there is no such measure.
const Measure& find_measure(std::string_view name);

/// Each measure's value by its name, with NaN for an undefined one.
using MeasureValues = std::map<std::string, double, std::less<>>;

/// Computes every measure of the basis.
MeasureValues measure(Basis basis, const MeasureInput& input);
/// Computes every measure that snapshots record.
MeasureValues measure_for_snapshot(const MeasureInput& input);

} // namespace eigenscope::analysis
