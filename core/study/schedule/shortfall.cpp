#include "core/study/schedule/shortfall.hpp"

#include "core/base/strings.hpp"
#include "core/spec/storage.hpp"
#include "core/store/evaluated_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::study {

std::vector<std::string> shortfalls_of(const store::RunFolder& folder, const store::RunRecord& stored,
                                       const store::RunPlan& wanted) {
    if (const auto damage = folder.damage(stored); !damage.empty()) {
        return {fmt::format("damaged ({}: {})", stored.id, join(damage))};
    }
    const auto& have = stored.configuration;
    const auto& want = wanted.configuration;
    std::vector<std::string> found;
    const auto rows_of = [](const store::Split& split) { return std::min(split.probe_rows, split.rows.count); };
    for (const auto& [name, split] : want.task.splits) {
        const auto own = have.task.splits.find(name);
        if (found.empty() && own != have.task.splits.end() && rows_of(own->second) != rows_of(split)) {
            found.push_back(
                fmt::format("measured on {} probe rows, where the study now asks for {} (results are worked "
                            "out again wherever the vectors were kept, and the rest is shown apart)",
                            rows_of(own->second), rows_of(split)));
        }
    }
    if (!want.imported && wanted.total_steps > 0) {
        const auto steps =
            spec::snapshot_schedule(want.storage, spec::integer_of(want.training, "epochs"), wanted.total_steps);
        // A run that keeps its best step has the snapshots before that step, and one at it.
        const auto last = stored.best_step > 0 ? stored.best_step : wanted.total_steps;
        const std::size_t asked = 1 + std::ranges::count_if(steps, [&](int step) { return step < last; });
        if (const auto taken = folder.snapshot_steps().size() - 1; taken < asked) {
            found.push_back(
                fmt::format("kept with {}, where the study now asks for {}", counted(taken, "snapshot"), asked));
        }
    }
    const auto is_stored = [&](int layer) { return std::ranges::count(have.stored_layers, layer) > 0; };
    if (spec::flag_of(want.storage, "vectors") &&
        !(spec::flag_of(have.storage, "vectors") && std::ranges::all_of(want.stored_layers, is_stored))) {
        found.emplace_back("kept without vectors that the study now asks for");
    }
    return found;
}

void clear_recordings(const store::RunFolder& folder) {
    auto paths = store::evaluated_rows_files(folder);
    paths.insert(paths.end(), {folder.checkpoint_path(), folder.events_path(), folder.predictions_path(),
                               folder.snapshot_path(0).parent_path()});
    for (const auto& path : paths) {
        std::filesystem::remove_all(path);
    }
}

} // namespace eigenscope::study
