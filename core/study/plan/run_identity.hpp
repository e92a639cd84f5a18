#pragma once

#include "core/spec/model_config.hpp"
#include "core/store/run_record.hpp"

// The texts that run ids hash. Stored ids depend on them, so they never change. A setting joins one only where it
// differs from a fixed reference value, whatever its default is now.
namespace eigenscope::study {

/// The rows that a run trains, is chosen and is scored on, and its head.
std::string data_identity(const store::TaskSettings& task);

/// The method's revision and the settings that differ from their reference values. `method` is the run's without short
/// names.
std::string method_identity(const std::string& method, const store::RunConfiguration& configuration,
                            const spec::ModelConfig& model);

std::string run_id(const store::ModelRef& model, std::int64_t seed, const std::string& identity);

} // namespace eigenscope::study
