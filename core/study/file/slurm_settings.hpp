#pragma once

#include "core/study/file/study_file.hpp"

namespace eigenscope::study {

/// Throws InputError for a bad `on` or a bad key of [slurm].
void check_settings(const StudyFile& study);
void check_table(const SlurmSettings& settings);

/// A limit in one of sbatch's forms: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. Throws InputError for any other.
std::int64_t seconds_of(const std::string& time);
/// The number of GPUs in "2" or "a100:2". Throws InputError for anything else.
std::int64_t gpu_count_of(const std::string& gpus);

/// The arguments of sbatch that say what a job needs, and that have it warned ahead of its time limit.
std::vector<std::string> resource_arguments(const SlurmSettings& settings);

} // namespace eigenscope::study
