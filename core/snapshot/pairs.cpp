#include "core/snapshot/pairs.hpp"

#include "core/analysis/neighbours.hpp"
#include "core/analysis/search.hpp"
#include "core/base/matrix_rows.hpp"
#include "core/spec/relevance.hpp"
#include "core/spec/storage.hpp"
#include "core/store/scoring.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace eigenscope::snapshot {
namespace {

/// The geometry compares every text with every other, so it takes at most this many rows.
constexpr std::size_t most_measured_pairs = 512;

/// A model that has diverged finds nothing.
Matrix without_nan(Matrix vectors) {
    std::ranges::replace_if(vectors.values, [](float value) { return !std::isfinite(value); }, 0);
    return vectors;
}

/// Some probe rows, with the unit vectors of their two texts.
struct MeasuredPairs {
    std::vector<std::size_t> positions;
    Matrix firsts;
    Matrix seconds;
};

MeasuredPairs measured_pairs(const store::SplitSnapshot& snapshot) {
    const Matrix directions = analysis::directions_of(without_nan(snapshot.pairs));
    auto picks = spec::probe_positions(snapshot.probe.size(), most_measured_pairs);
    MeasuredPairs pairs{.firsts = rows_at(directions, picks)};
    for (auto& pick : picks) {
        pairs.positions.push_back(snapshot.index[snapshot.probe[pick]]);
        pick += snapshot.probe.size();
    }
    pairs.seconds = rows_at(directions, picks);
    return pairs;
}

analysis::PairGeometry geometry_of_scored(const MeasuredPairs& pairs, const LabelledRows& rows) {
    const auto scores = rows.labels.at(pairs.positions).values.values;
    auto sorted = scores;
    std::ranges::sort(sorted);
    float low = sorted[sorted.size() / 3];
    float high = sorted[sorted.size() - 1 - sorted.size() / 3];
    // If one score fills the middle third, the pairs that differ from it are set against the others.
    if (low == high) {
        const float common = low;
        (common < sorted.back() ? high : low) = std::nextafter(common, common < sorted.back() ? INFINITY : -INFINITY);
    }
    std::vector<double> right;
    std::vector<double> wrong;
    for (std::size_t row = 0; row < scores.size(); ++row) {
        if (scores[row] >= high || scores[row] <= low) {
            (scores[row] >= high ? right : wrong)
                .push_back(analysis::cosine_of_directions(pairs.firsts.row(row), pairs.seconds.row(row)));
        }
    }
    return analysis::pair_geometry(right, wrong, stacked(pairs.firsts, pairs.seconds));
}

analysis::PairGeometry geometry_of_search(const MeasuredPairs& pairs, const store::Split& split,
                                          const LabelledRows& rows) {
    // For each distinct answer, the first row that has it.
    std::map<std::size_t, std::size_t> answers;
    for (std::size_t row = 0; const auto document : second_positions(split, rows, pairs.positions)) {
        answers.try_emplace(document, row++);
    }
    const Matrix documents = rows_at(pairs.seconds, std::views::values(answers));
    std::vector<double> right;
    std::vector<double> wrong;
    std::vector<std::vector<spec::Judgement>> among_answers(pairs.firsts.rows);
    for (std::size_t row = 0; row < pairs.firsts.rows; ++row) {
        const auto judgements = spec::parse_relevance(rows.rows[pairs.positions[row]].label);
        right.push_back(analysis::cosine_of_directions(pairs.firsts.row(row), pairs.seconds.row(row)));
        for (std::size_t place = 0; const auto document : std::views::keys(answers)) {
            if (const auto judged = std::ranges::find(judgements, document, &spec::Judgement::document);
                judged != judgements.end()) {
                among_answers[row].push_back({place, judged->grade});
            } else {
                wrong.push_back(analysis::cosine_of_directions(pairs.firsts.row(row), documents.row(place)));
            }
            ++place;
        }
    }
    auto geometry = analysis::pair_geometry(right, wrong, stacked(pairs.firsts, documents));
    double& score = geometry.measures["probe_ndcg_10"];
    for (const auto& found : analysis::search(pairs.firsts, documents, among_answers)) {
        score += found.ndcg_10 / static_cast<double>(pairs.firsts.rows);
    }
    return geometry;
}

} // namespace

std::vector<std::size_t> second_positions(const store::Split& split, const LabelledRows& rows,
                                          const std::vector<std::size_t>& positions) {
    auto seconds = positions;
    if (split.documents.count > 0) {
        std::ranges::transform(positions, seconds.begin(), [&](std::size_t position) {
            return spec::best_answer(spec::parse_relevance(rows.rows[position].label));
        });
    }
    return seconds;
}

Matrix compare_texts(const store::TaskSettings& task, const store::Split& split, const LabelledRows& rows,
                     const std::vector<std::size_t>& positions, const SideEncoder& encode, const Progress& progress) {
    const auto embed = [&](spec::Side side, const std::vector<std::size_t>& own) {
        Matrix vectors = without_nan(encode(side, own));
        return task.embedding->normalised ? analysis::directions_of(vectors) : std::move(vectors);
    };
    std::vector<std::size_t> corpus(split.documents.count);
    std::iota(corpus.begin(), corpus.end(), 0);
    std::vector<std::string> labels(positions.size());
    std::ranges::transform(positions, labels.begin(), [&](std::size_t position) { return rows.rows[position].label; });
    return store::kind_of(task).compare(embed(spec::Side::first, positions),
                                        embed(spec::Side::second, corpus.empty() ? positions : corpus), labels,
                                        progress);
}

void add_pairs(store::SplitSnapshot& snapshot, const store::TaskSettings& task, const store::Split& split,
               const LabelledRows& rows, const SideEncoder& encode, Coverage coverage, const Progress& progress) {
    const bool is_scored = coverage == Coverage::all_rows || split.documents.count == 0;
    snapshot.set.logits =
        is_scored ? compare_texts(task, split, rows, {snapshot.index.begin(), snapshot.index.end()}, encode, progress)
                  : Matrix();
    const auto probe = spec::probe_positions(rows.rows.size(), split.probe_rows);
    snapshot.pairs =
        stacked(encode(spec::Side::first, probe), encode(spec::Side::second, second_positions(split, rows, probe)));
    measure_pairs(snapshot, split, rows);
}

void measure_pairs(store::SplitSnapshot& snapshot, const store::Split& split, const LabelledRows& rows) {
    const MeasuredPairs pairs = measured_pairs(snapshot);
    snapshot.geometry =
        split.documents.count > 0 ? geometry_of_search(pairs, split, rows) : geometry_of_scored(pairs, rows);
}

} // namespace eigenscope::snapshot
