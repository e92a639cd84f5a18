#pragma once

#include "core/model/network.hpp"
#include "core/model/structures/scope.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace eigenscope::model {

/// DeBERTa's table of vectors for distances between tokens, which all its blocks share.
class Distances {
public:
    explicit Distances(const Scope& encoder);

    /// Makes the score of query i and key j (q_i·k_j + q_i·K_t + k_j·Q_t) / √(terms·d_h), where t is the row for the
    /// distance i − j, and `to_key` and `to_query` project the table to K and Q. They are null for unused terms.
    void add_terms(AttentionInputs& inputs, const Linear* to_key, const Linear* to_query, std::int64_t heads,
                   const Pass& pass) const;

private:
    std::int64_t row_of(std::int64_t distance) const;

    spec::RelativePositions config_;
    double dropout_;
    const Weight* table_ = nullptr;
    std::optional<LayerNorm> norm_;
    LengthTables rows_;
};

/// Declares all that DeBERTa's versions have in common. They differ only in their attention projections, which
/// `projections` declares in each block's scope.
Network
declare_disentangled(const Scope& root,
                     const std::function<std::unique_ptr<Projections>(const Scope&, const Distances&)>& projections);

} // namespace eigenscope::model
