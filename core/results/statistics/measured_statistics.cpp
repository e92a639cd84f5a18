// Statistics that are measured on the probe rows' vectors.

#include "core/results/query/recorded_measures.hpp"
#include "core/results/runs/run_origin.hpp"
#include "core/results/statistics/run_table.hpp"
#include "core/results/wording/lists.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::results {
namespace {

const store::BySplit<store::PooledDiversity>& diversity_at(const store::RunRecord& run, Stage stage) {
    return stage == Stage::tuned ? run.diversity : run.pretrained_diversity;
}

/// The number of rows of the split that the run was measured on at that stage, or nothing if it was not measured.
std::optional<std::size_t> measured_rows(const Member& member, const spec::SplitName& split, Stage stage) {
    const store::RunRecord& run = member.run();
    if (!member.has_split(split)) {
        return {};
    }
    if (run.is_opened() && stage == Stage::tuned) {
        return run.configuration.task.splits.at(split).rows.count;
    }
    const auto& recorded = diversity_at(run, stage);
    return recorded.contains(split) ? std::optional(recorded.at(split).cls.n) : std::nullopt;
}

} // namespace

Statistic shown_as(const analysis::QuantityInfo& quantity, Statistic measure) {
    const double factor = quantity.shown(1);
    measure.read = [factor, read = measure.read](const Member& member) { return factor * read(member); };
    measure.without_groups = [factor, read = measure.without_groups](const Member& member) {
        auto values = read(member);
        std::ranges::for_each(values, [&](double& value) { value *= factor; });
        return values;
    };
    return measure;
}

std::string RunTable::probed_rows_words() const {
    std::set<std::string> words;
    for (const Member& member : runs_ | std::views::values | std::views::join) {
        const bool of_training = member.run().origin.measures_training_rows;
        words.insert(is_of_embeddings() ? "rows" : of_training ? "training rows" : "evaluation rows");
    }
    return listed({words.begin(), words.end()}, "or");
}

std::size_t RunTable::measurable_rows(const Member& member, const spec::SplitName& split) const {
    const auto& run = member.run();
    auto rows = measured_rows(member, split, Stage::tuned).value_or(0);
    if (rows > 0 && rows != member.probe_rows(split) && member.stored.damage.empty()) {
        try_reading([&] {
            const auto moved = on_study_rows(*source_.cache, member, {run.id, run.total_steps, split}).probe_rows;
            rows = moved > 0 ? moved : rows;
        });
    }
    return rows;
}

std::size_t RunTable::probe_rows(std::size_t condition, const spec::SplitName& split) const {
    const auto [known, is_new] = probe_rows_.try_emplace({condition, split});
    if (is_new) {
        const RunList members = runs(condition);
        std::map<std::size_t, std::size_t> votes;
        for (const Member& member : members) {
            const auto rows = measurable_rows(member, split);
            votes[rows] += rows == 0 ? 0 : rows == member.probe_rows(split) ? members.size() : 1;
        }
        known->second = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    }
    return known->second;
}

Statistic RunTable::measure(const std::string& name, const spec::SplitName& split, Stage stage) const {
    const auto read = [this, name, split, stage](const Member& member) {
        const auto& recorded = diversity_at(member.run(), stage);
        const std::size_t condition = &member.condition - study_.conditions.data();
        const auto rows = probe_rows(condition, split);
        const auto own_rows = measured_rows(member, split, stage);
        double number = store::undefined;
        if (own_rows == rows && recorded.contains(split) && std::ranges::count(recorded_measures, name) > 0) {
            number = recorded_measure(spec::pooled(recorded.at(split), pooling(condition)), name);
        } else if (own_rows && member.stored.damage.empty() &&
                   (own_rows == rows || measurable_rows(member, split) == rows)) {
            const Query query{.quantity = name,
                              .split = split,
                              .pooling = pooling(condition),
                              .step = stage == Stage::tuned ? last_step : 0,
                              .own_rows = own_rows == rows};
            try_reading([&] {
                const Values found = values_of(*source_.cache, member, query);
                number = found.empty() ? number : found.front().number;
            });
        }
        return number;
    };
    const analysis::Measure& declared = analysis::find_measure(name);
    return {.read = read, .better = declared.better, .without_groups = [=, this, &declared](const Member& member) {
                return measure_without_groups(member, declared, split, stage);
            }};
}

std::vector<double> RunTable::measure_without_groups(const Member& member, const analysis::Measure& measure,
                                                     const spec::SplitName& split, Stage stage) const {
    const std::size_t condition = &member.condition - study_.conditions.data();
    VectorAddress address{member.run().id, member.stored.snapshot_at(stage == Stage::tuned ? last_step : 0), split,
                          pooling(condition)};
    if (address.step < 0 || !member.stored.damage.empty()) {
        return {};
    }
    if (measured_rows(member, split, stage) != probe_rows(condition, split)) {
        address = on_study_rows(*source_.cache, member, address);
    }
    const std::pair key(source_.cache->key_of(address), measure.basis);
    if (!left_out_.contains(key)) {
        left_out_[key] = left_out_measures(*source_.cache, address, member.run(), measure.basis, {.stop = stop_});
    }
    const auto found = left_out_[key].find(measure.name);
    return found == left_out_[key].end() ? std::vector<double>() : found->second;
}

} // namespace eigenscope::results
