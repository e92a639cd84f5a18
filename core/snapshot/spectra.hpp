#pragma once

#include "core/base/gram.hpp"
#include "core/base/progress.hpp"
#include "core/store/run_outcome.hpp"
#include "core/store/snapshot.hpp"

namespace eigenscope::snapshot {

/// Measures every layer in `layers`, or if there are none, all rows of the set. CKA compares with `reference`, which
/// may be the snapshot itself, and is undefined without one.
void measure_spectra(store::SplitSnapshot& snapshot, const store::SplitSnapshot* reference, const Progress& progress,
                     const FormGram& form_gram = {});

/// `gram` holds the eigenvalues of the uncentred Gram matrix of so many rows.
store::Diversity diversity_of(std::size_t rows, const std::vector<double>& gram, double mean_norm);

} // namespace eigenscope::snapshot
