#pragma once

#include "core/store/json.hpp"
#include "core/store/run_record.hpp"

// What run.json holds. Private to core/store.
namespace eigenscope::store {

inline constexpr std::string_view run_remedy = "Delete the run's folder and run the study again";

/// Throws InputError, naming `path`, if the JSON is not a valid record.
RunRecord run_from_json(const Json& json, const std::filesystem::path& path);
Json run_to_json(const RunRecord& run);

} // namespace eigenscope::store
