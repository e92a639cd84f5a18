#include "core/spec/storage.hpp"

#include "core/base/random.hpp"

#include <algorithm>

namespace eigenscope::spec {
namespace {

std::vector<int> evenly_spaced(std::int64_t wanted, int total_steps) {
    const auto count = std::min<std::int64_t>(wanted, total_steps);
    std::vector<int> steps;
    for (std::int64_t number = 1; number <= count; ++number) {
        steps.push_back(static_cast<int>(number * total_steps / count));
    }
    return steps;
}

} // namespace

std::vector<Parameter> storage_parameters() {
    using enum ValueKind;
    return {
        {.name = "weights",
         .help = "Which runs keep their final weights on disk: all of them, only those with the settings chosen on "
                 "held-out rows, or none",
         .kind = choice,
         .default_value = "all",
         .choices = {"all", "chosen", "none"}},
        {.name = "vectors",
         .help = "Stores the embeddings at each snapshot, which maps need. Without them, only summaries such as "
                 "spectra and logits are stored",
         .kind = flag,
         .default_value = true},
        {.name = "snapshots",
         .help = "Number of times after step 0 that a run records its representations. The default is one for each "
                 "epoch, up to 10",
         .kind = integer,
         .minimum = 1},
        {.name = "evaluations",
         .help = "Number of times that a run is scored on a sample of the evaluation rows, for its loss and score "
                 "curves. With 0, it is scored only at snapshots. A search is scored only as often as costs a tenth of "
                 "the updates",
         .kind = integer,
         .default_value = 20,
         .maximum = 10'000},
        {.name = "retention_checks",
         .help = "Number of times between the first and last step that similarity and retrieval tasks are scored. The "
                 "default is as many as cost 3% of the updates, up to 9",
         .kind = integer,
         .maximum = 1000},
        {.name = "probe_rows",
         .help = "Number of rows sampled from each split for spectra and for intermediate snapshots. The first and "
                 "last snapshots cover all rows",
         .kind = integer,
         .default_value = 256,
         .minimum = 4,
         .maximum = 100'000},
        {.name = "checkpoint_minutes",
         .help = "Minutes between the checkpoints from which an interrupted run resumes; 0 writes one after every "
                 "update",
         .default_value = 10.0},
        {.name = "budget_gb",
         .help = "Disk budget in gigabytes. The study does not start if it is estimated to need more"},
    };
}

std::vector<int> snapshot_schedule(const Values& storage, int epochs, int total_steps) {
    constexpr int most_by_default = 10;
    const auto* asked = std::get_if<std::int64_t>(&storage.at("snapshots"));
    return evenly_spaced(asked ? *asked : std::min(epochs, most_by_default), total_steps);
}

Evaluations evaluation_schedule(const Values& storage, std::size_t trained_rows, std::size_t evaluation_rows,
                                int total_steps) {
    // Training on a row costs about three forward passes, and scoring it costs one.
    constexpr double share_of_updates = 0.05;
    constexpr std::size_t fewest_rows = 64;
    constexpr std::size_t most_rows = 256;
    Evaluations schedule{
        evenly_spaced(storage.contains("evaluations") ? integer_of(storage, "evaluations") : 0, total_steps)};
    if (!schedule.steps.empty()) {
        const auto affordable =
            static_cast<std::size_t>(share_of_updates * 3 * static_cast<double>(trained_rows)) / schedule.steps.size();
        schedule.rows = std::min(std::clamp(affordable, fewest_rows, most_rows), evaluation_rows);
        schedule.steps.pop_back();
    }
    return schedule;
}

Evaluations search_schedule(const Values& storage, double trained_tokens, double corpus_tokens, std::size_t queries,
                            int total_steps) {
    constexpr double share_of_updates = 0.1;
    const auto affordable = static_cast<std::int64_t>(share_of_updates * 3 * trained_tokens / corpus_tokens);
    auto steps = evenly_spaced(std::min<std::int64_t>(integer_of(storage, "evaluations"), affordable + 1), total_steps);
    std::erase(steps, total_steps);
    return {steps, queries};
}

std::vector<int> retention_schedule(const Values& storage, double trained_tokens, double scored_tokens, int fewest,
                                    int total_steps) {
    constexpr double share_of_updates = 0.03;
    constexpr double most = 9;
    const auto stated = storage.find("retention_checks");
    const auto* asked = stated == storage.end() ? nullptr : std::get_if<std::int64_t>(&stated->second);
    const auto affordable = std::clamp<double>(share_of_updates * 3 * trained_tokens / scored_tokens, fewest, most);
    auto steps = evenly_spaced((asked != nullptr ? *asked : static_cast<std::int64_t>(affordable)) + 1, total_steps);
    std::erase(steps, total_steps);
    return steps;
}

std::vector<std::size_t> probe_positions(std::size_t count, std::size_t wanted) {
    auto positions = Random(derive_seed(0, "probe rows")).permutation(count);
    positions.resize(std::min(count, wanted));
    std::ranges::sort(positions);
    return positions;
}

} // namespace eigenscope::spec
