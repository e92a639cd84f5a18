#include "core/launch/slurm/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::launch::slurm {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != std::string_view::npos; });
}

/// Limits on all the jobs of a user, an account or a group need no remedy, since they clear as other jobs end.
std::string_view remedy_for(std::string_view reason) {
    if (reason.starts_with("QOSMin")) {
        return "its QOS demands more of each job, usually a GPU; raise gpus, cpus or memory";
    }
    if (has_any(reason, {"PartitionTimeLimit", "MaxWallDurationPerJob", "MinutesPerJob"})) {
        return "it asks for more time than a job may have; lower time";
    }
    if (has_any(reason,
                {"PerJob", "PerNode", "MaxMemPerLimit", "PartitionNodeLimit", "PartitionConfig", "BadConstraints"})) {
        return "it asks for more than a job may have, or for what no node has; change time, gpus, cpus, memory, "
               "options or partition";
    }
    if (has_any(reason, {"InvalidAccount", "InvalidQOS", "AccountNotAllowed", "QOSNotAllowed", "not permitted"})) {
        return "its account or QOS may not use the partition; give another with --account or --qos in options";
    }
    return "";
}

} // namespace

bool asks_too_little(const Job& job) {
    return job.state == "PENDING" && job.reason.starts_with("QOSMin");
}

std::string why_never(const Job& job) {
    // With several partitions, Slurm's reason applies to only one of them.
    if (job.state != "PENDING" || job.partition.find(',') != std::string::npos) {
        return {};
    }
    const auto start = fmt::format("Slurm will never start job {} by itself ({})", job.array, job.reason);
    if (job.reason == "JobHeldAdmin" ||
        has_any(job.reason, {"requeued held", "requeued_held", "DependencyNeverSatisfied", "JobHoldMaxRequeue"})) {
        return start + ". `eigenscope stop` the study and run it again, and if that recurs ask the cluster's staff";
    }
    const auto remedy = remedy_for(job.reason);
    return remedy.empty()
               ? ""
               : fmt::format("{}: {} under [slurm]. Then `eigenscope stop` the study and run it again", start, remedy);
}

} // namespace eigenscope::launch::slurm
