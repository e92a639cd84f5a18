#include "core/results/runs/member.hpp"

#include "core/base/error.hpp"

namespace eigenscope::results {

bool Member::has_split(const spec::SplitName& split) const {
    const auto& own = run().configuration.task.splits;
    const auto& wanted = condition.split_hashes;
    // Runs that are in no study have only their own rows to go by.
    return own.contains(split) &&
           (wanted.empty() || (wanted.contains(split) && own.at(split).rows.hash == wanted.at(split)));
}

store::RowsRef Member::rows(const spec::SplitName& split) const {
    const auto& task = run().configuration.task;
    const bool is_train = split == spec::train_split;
    if (!is_train && !task.splits.contains(split)) {
        throw InputError("the run {} has no split '{}'", run().id, split);
    }
    auto rows = is_train ? task.train : task.splits.at(split).rows;
    if (const auto files = condition.row_files.find(split);
        files != condition.row_files.end() && files->second.contains(rows.hash)) {
        rows.file = files->second.at(rows.hash);
    }
    return rows;
}

std::string Member::metric(const spec::SplitName& split) const {
    const auto& own = run().configuration.task.splits;
    return condition.metric == "f1" && own.contains(split) && own.at(split).positive < 0 ? "accuracy"
                                                                                         : condition.metric;
}

std::string Member::per_cent_metric() const {
    return analysis::find_metric(metric()).unit == "%" ? metric() : kind().metrics.front().name;
}

double Member::score(const spec::SplitName& split) const {
    return has_split(split) ? run().score(split, metric(split)) : store::undefined;
}

std::size_t Member::probe_rows(const spec::SplitName& split) const {
    const auto stated = condition.split_probe_rows.find(split);
    return stated != condition.split_probe_rows.end() ? stated->second : 0;
}

} // namespace eigenscope::results
