#pragma once

#include "core/spec/model_config.hpp"
#include "core/store/run_record.hpp"

// The texts that run ids hash. Stored ids depend on them, so they never change. A setting is included only if it
// differs from a fixed reference value, whatever its default is now.
namespace eigenscope::study {

/// Identifies a run's head and its training, held-out and evaluation rows.
std::string data_identity(const store::TaskSettings& task);

/// Identifies the method's revision and the settings that differ from their reference values. For a shorthand such as
/// "poe", `method` must be "std".
std::string method_identity(const std::string& method, const store::RunConfiguration& configuration,
                            const spec::ModelConfig& model);

std::string run_id(const store::ModelRef& model, std::int64_t seed, const std::string& identity);

} // namespace eigenscope::study
