// The part of Recording that scores an embedding model from the program's vectors.

#include "core/base/error.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/record/recording.hpp"
#include "core/snapshot/pairs.hpp"

namespace eigenscope::record {

void Recording::add_pairs(store::SplitSnapshot& encoded, int step, const HandedVectors& vectors, bool all_rows) const {
    const std::size_t seconds = split().documents.count > 0 ? split().documents.count : split().rows.count;
    const auto handed = [&](spec::Side side, const char* type, std::size_t all) -> const Matrix& {
        const auto found = vectors.sides.find(side);
        if (found == vectors.sides.end() || found->second.rows != (all_rows ? all : split().probe_rows) ||
            found->second.columns != vectors.sides.begin()->second.columns) {
            throw InputError("step {} needs \"{}\" with {} rows, and as many columns on both sides", step, type,
                             all_rows ? all : split().probe_rows);
        }
        return found->second;
    };
    const Matrix& first = handed(spec::Side::first, "firsts", split().rows.count);
    const Matrix& second = handed(spec::Side::second, "seconds", seconds);
    // Between the first and the last step, only the probe rows' texts are asked for, and those are all that were sent.
    const auto encode = [&](spec::Side side, const std::vector<std::size_t>& positions) {
        const Matrix& own = side == spec::Side::first ? first : second;
        return all_rows ? rows_at(own, positions) : own;
    };
    snapshot::add_pairs(encoded, run().configuration.task, split(), rows_, encode,
                        all_rows ? snapshot::Coverage::all_rows : snapshot::Coverage::probe_rows, {});
}

} // namespace eigenscope::record
