#pragma once

#include "core/study/file/study_file.hpp"

namespace eigenscope::study {

/// Throws InputError for a bad `on` or a bad key of [slurm].
void check_settings(const StudyFile& study);
void check_table(const SlurmSettings& settings);

/// Parses a time limit in one of sbatch's forms: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S. Throws InputError for any other.
std::int64_t seconds_of(const std::string& time);
/// Returns the number of GPUs in "2" or "a100:2". Throws InputError for anything else.
std::int64_t gpu_count_of(const std::string& gpus);

/// Returns the sbatch arguments that request a job's resources and a warning signal ahead of its time limit.
std::vector<std::string> resource_arguments(const SlurmSettings& settings);

} // namespace eigenscope::study
