#pragma once

#include "core/analysis/projection/affinities.hpp"
#include "core/analysis/projection/projection.hpp"

#include <cstdint>

namespace eigenscope::analysis {

struct TsneOptions {
    /// Roughly how many neighbours a point keeps close. Raising it shows more of the global layout, and costs time.
    double perplexity = 30;
    /// The first third of the iterations exaggerate attraction, which lets clusters form.
    int iterations = 750;
    /// The seed of the jitter that is added to the starting layout.
    std::uint64_t seed = 0;
    /// The layout to start from, such as an earlier step's map. If it is empty, the principal components are used.
    Map start;
};

/// t-SNE, advanced by the caller, who may therefore show it or drop it between iterations. The same input gives the
/// same map on the same kind of processor, however many threads it has.
class Tsne {
public:
    /// Finds the neighbours by cosine. Throws InputError for embeddings that are not finite and for impossible options.
    Tsne(const Matrix& embeddings, const TsneOptions& options, const Progress& progress = {});

    /// The perplexity in use, which is capped at a third of the number of other rows.
    double perplexity() const { return perplexity_; }
    int iteration() const { return iteration_; }
    bool finished() const { return iteration_ >= iterations_; }
    /// One point for each row. If all rows have the same direction, the points stay at the origin.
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
