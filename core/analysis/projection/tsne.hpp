#pragma once

#include "core/analysis/projection/affinities.hpp"
#include "core/analysis/projection/projection.hpp"

#include <cstdint>

namespace eigenscope::analysis {

struct TsneOptions {
    /// Roughly how many neighbours a point keeps close. Raising it shows more of the global layout, and costs time.
    double perplexity = 30;
    /// The first third of them exaggerate attraction, which lets clusters form.
    int iterations = 750;
    /// Draws the jitter that is added to the start.
    std::uint64_t seed = 0;
    /// The layout to start from, such as an earlier step's map. Empty for the principal components.
    Map start;
};

/// t-SNE, advanced by the caller, who may therefore show it or drop it between iterations. The same input gives the
/// same map on the same kind of processor, however many threads it has.
class Tsne {
public:
    /// Finds the neighbours. Throws InputError for embeddings that are not finite and for impossible options.
    Tsne(const Matrix& embeddings, const TsneOptions& options, const Progress& progress = {});

    /// The one in use: a third of the other rows at most.
    double perplexity() const { return perplexity_; }
    int iteration() const { return iteration_; }
    bool finished() const { return iteration_ >= iterations_; }
    /// In the order of the rows. Rows that are all the same stay at the origin.
    const Map& map() const { return map_; }

    void advance();
    /// Advances to the end.
    const Map& finish(const Progress& progress = {});

private:
    double perplexity_;
    int iterations_;
    int iteration_ = 0;
    Affinities affinities_;
    Map map_;
    Map velocity_;
    Map gains_;
    std::vector<std::uint32_t> tree_order_;
};

} // namespace eigenscope::analysis
