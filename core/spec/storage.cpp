#include "core/spec/storage.hpp"

#include "core/base/random.hpp"

#include <algorithm>

namespace eigenscope::spec {

std::vector<Parameter> storage_parameters() {
    using enum ValueKind;
    return {
        {.name = "weights",
         .help = "Whose final weights to keep: every run's, those of the chosen settings, or none",
         .kind = choice,
         .default_value = "all",
         .choices = {"all", "chosen", "none"}},
        {.name = "vectors",
         .help = "Keep the embeddings, which maps need; otherwise only spectra and logits",
         .kind = flag,
         .default_value = true},
        {.name = "snapshots",
         .help = "Snapshots after step 0; one an epoch, and at most 10, if left out",
         .kind = integer,
         .minimum = 1},
        {.name = "probe_rows",
         .help = "Rows of each split that spectra, and snapshots before the last, are taken on",
         .kind = integer,
         .default_value = 256,
         .minimum = 4,
         .maximum = 100'000},
        {.name = "checkpoint_minutes",
         .help = "Time between checkpoints of a running run; 0 writes one after every update",
         .default_value = 10.0},
        {.name = "budget_gb", .help = "Refuse to start if the study would need more disk space than this"},
    };
}

std::vector<int> snapshot_schedule(const Values& storage, int epochs, int total_steps) {
    constexpr int most_by_default = 10;
    const auto* asked = std::get_if<std::int64_t>(&storage.at("snapshots"));
    const auto count = std::min<std::int64_t>(asked ? *asked : std::min(epochs, most_by_default), total_steps);
    std::vector<int> steps;
    for (std::int64_t number = 1; number <= count; ++number) {
        steps.push_back(static_cast<int>(number * total_steps / count));
    }
    return steps;
}

std::vector<std::size_t> probe_positions(std::size_t count, std::size_t wanted) {
    auto positions = Random(derive_seed(0, "probe rows")).permutation(count);
    positions.resize(std::min(count, wanted));
    std::ranges::sort(positions);
    return positions;
}

} // namespace eigenscope::spec
