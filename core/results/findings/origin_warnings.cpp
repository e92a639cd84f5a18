// Warnings that runs trained by another program may not be comparable with the others.

#include "core/results/findings/rules.hpp"
#include "core/results/runs/run_origin.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

void add_choice_of_checkpoint(const Subject& subject, std::vector<Finding>& findings) {
    std::set<std::string> ids;
    for (const Member& member : subject.runs()) {
        ids.insert(member.run().id);
    }
    const std::string note = selection_bias_note(*subject.table.source().contents, subject.table.study(), ids);
    if (!note.empty()) {
        findings.push_back(subject.warning(
            Finding::Rank::unsound, "selection",
            fmt::format("{} kept its best checkpoint.{} Choose checkpoints on held-out rows, or keep the last step.",
                        subject.words(), note),
            "details"));
    }
}

/// Whether the top layer's leading eigenvalues at step 0 differ by more than bfloat16 could explain.
bool starts_differently(const store::RunRecord& first, const store::RunRecord& second) {
    constexpr std::size_t leading = 5;
    constexpr double most_rounding = 0.1;
    const auto& [one, other] = std::tie(first.pretrained_diversity, second.pretrained_diversity);
    if (!one.contains(spec::eval_split) || !other.contains(spec::eval_split) ||
        one.at(spec::eval_split).mean.n != other.at(spec::eval_split).mean.n) {
        return false;
    }
    const auto& own = one.at(spec::eval_split).mean.eigenvalues;
    const auto& theirs = other.at(spec::eval_split).mean.eigenvalues;
    for (std::size_t rank = 0; rank < std::min({leading, own.size(), theirs.size()}); ++rank) {
        // Rounding moves every eigenvalue by a small share of the largest.
        if (std::abs(own[rank] - theirs[rank]) > most_rounding * theirs[rank] + 1e-4 * theirs.front()) {
            return true;
        }
    }
    return false;
}

/// Runs with different weight hashes are never compared, but a run may lack a hash, or tokenise its rows differently.
void add_different_start(const Subject& subject, std::vector<Finding>& findings) {
    const RunList runs = subject.runs();
    const RunList all = subject.table.runs(subject.condition);
    const store::RunRecord& first = all.front().run();
    const auto apart = std::ranges::count_if(runs, [&](const Member& member) {
        return member.run().is_recorded() && starts_differently(member.run(), first);
    });
    if (apart > 0) {
        findings.push_back(subject.warning(
            Finding::Rank::unsound, "start",
            fmt::format("{} has different vectors at step 0 from those of the run {}, in {}. Its starting weights, "
                        "tokeniser, maximum length or prompt must differ, so a difference in results may not be due to "
                        "the method.",
                        subject.words(), first.id, subject.count_words(apart)),
            "layers"));
    }
}

} // namespace

void add_origin_warnings(const Subject& subject, std::vector<Finding>& findings) {
    add_choice_of_checkpoint(subject, findings);
    add_different_start(subject, findings);
}

} // namespace eigenscope::results
